cimport cython
from core.index.flat cimport FlatSegment

cdef enum Liberty:
    AS_TYPED, OTHER_COLUMN, SYNONYM, FORM, ABBREVIATION, TYPO, LAYOUT, LEFT_OUT

cdef enum:
    MAX_TERMS = 32
    NEVER = 1000000

cdef struct Step:  # one word of a choice
    unsigned int first, end  # its range of word numbers
    unsigned int letters  # how many were typed, if it is unfinished
    unsigned int words  # in a choice's first step, how many steps it has
    unsigned int choice  # its place among the column's
    bint may_end_in_a_number  # whether the entry's number may go on after it
    unsigned int rarest  # which of its steps has the fewest postings
    size_t postings  # how many that has
    unsigned long long signature  # and its bits
    Liberty liberty
    double cost

@cython.final
@cython.no_gc
cdef class Ranges:
    cdef Step* steps
    cdef unsigned int count
    cdef unsigned long long signature
    cdef size_t postings
    cdef double least_liberty, least_guess
    cdef int add(self, FlatSegment segment, object choice, unsigned int number) except? -1

@cython.final
@cython.no_gc
cdef class Column:
    cdef readonly object term
    cdef readonly list choices
    cdef readonly bint is_doubted
    cdef unsigned int gap
    cdef dict by_segment
    cdef Ranges ranges(self, FlatSegment segment)

@cython.final
@cython.no_gc
cdef class Order:
    cdef readonly double no_completion, inner, any_order, other_words, guess_inside, accessory

@cython.final
@cython.no_gc
cdef class Rewrite:
    cdef readonly list columns
    cdef readonly tuple costs
    cdef readonly bint is_doubted
    cdef Order order
    cdef Liberty liberty
    cdef bint must_guess
    cdef double cost, budget
    cdef double omissions[MAX_TERMS]
    cdef int shares[MAX_TERMS]
    cdef int half
