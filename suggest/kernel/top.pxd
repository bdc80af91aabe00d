cimport cython
from core.index.entry_set cimport EntrySet
from core.index.scan cimport View
from suggest.kernel.judge cimport Judge
from suggest.kernel.rewrites cimport Rewrite

@cython.final
@cython.no_gc
cdef class Hit:
    cdef readonly View view
    cdef readonly unsigned int number
    cdef readonly double score
    cdef double merit  # the score, before it pays for better variants
    cdef unsigned int group
    cdef readonly str match
    cdef public str slot
    cdef readonly bint is_literal, is_own_start
    cdef readonly Rewrite rewrite
    cdef unsigned long long identity
    cdef Judge judge
    cdef str start
    cdef tuple start_costs
    cdef Hit start_as(self, View view, unsigned int number, double score)
    cdef Hit matched(self, str match, Rewrite rewrite, bint is_literal, bint is_own_start)
    cdef Judge judged(self)

@cython.final
@cython.no_gc
cdef class Work:
    cdef long long left
    cdef int refusals_left

@cython.final
@cython.no_gc
cdef class Top:
    cdef readonly list hits
    cdef readonly int size
    cdef readonly double floor
    cdef double margin, variant_cost
    cdef readonly bint may_have_equal
    cdef public EntrySet every
    cdef list finished
    cdef readonly Work work
    cdef bint admits(self, double score, View view, unsigned int entry) except? -1
    cdef Hit hit_for(self, View view, unsigned int entry, double score)
    cdef list with_variants(self, Hit hit)
    cdef int add(self, Hit hit) except? -1
