cimport cython
from core.index.entry_set cimport EntrySet
from core.index.flat cimport Field, FlatSegment

@cython.final
cdef class View:
    cdef readonly FlatSegment segment
    cdef readonly EntrySet accepted, hidden
    cdef readonly tuple scopes, costs
    cdef readonly str locale
    cdef readonly double scale, offset
    cdef public EntrySet checked
    cdef public object check
    cdef bint accepts(self, unsigned int entry) except? -1

cdef class Scan:
    cdef View view
    cdef FlatSegment segment
    cdef unsigned int cutoff
    cdef unsigned long long needed[4]
    cdef int needs
    cdef unsigned long long signature
    cdef long long allowance
    cdef bint is_hopeless(self, unsigned int entry) except? -1
    cdef int take(self, unsigned int entry) except? -1
    cdef bint has_ended(self, unsigned int entry) except? -1
    cdef int read(self, Field field, unsigned int first, unsigned int end) except? -1
    cdef int read_node(self, Field field, size_t node) except? -1
    cdef int read_postings(self, Field field, size_t at, size_t end) except? -1
    cdef bint prefers_accepted(self, size_t postings) except? -1
    cdef int read_accepted(self) except? -1

cpdef double exact(double cost) noexcept
cdef bint holds(Field field, unsigned int entry, unsigned int first, unsigned int end) except? -1
cdef unsigned int best_under(View view, Field field, unsigned int first, unsigned int end) except? -1
