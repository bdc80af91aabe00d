cimport cython
from core.index.flat cimport FlatSegment
from suggest.kernel.rewrites cimport MAX_TERMS, Liberty, Ranges, Rewrite

cdef enum Placement:
    FROM_THE_START, INSIDE, ANY_ORDER

cdef struct Pick:  # where a term lies in an entry
    unsigned int first, last  # among `words.held`
    unsigned int letters  # how many of the last word were typed, if it is unfinished
    unsigned int choice
    Liberty liberty
    double cost

@cython.final
@cython.no_gc
cdef class Judge:
    cdef FlatSegment segment
    cdef Rewrite rewrite
    cdef list ranges
    cdef int terms
    cdef unsigned int entry, begin, end
    cdef Pick picks[MAX_TERMS]
    cdef Pick trial[MAX_TERMS]
    cdef Placement placement
    cdef Liberty liberty
    cdef double least, cheapest
    cdef int tries
    cdef size_t work
    cdef double cost(self, unsigned int entry) except? -1
    cdef int weigh(self, Placement placement) except? -1
    cdef double order_cost(self, Placement placement) except? -1
    cdef bint is_accessory(self, Pick* picks) except? -1
    cdef bint find_cheapest(self) except? -1
    cdef int share_out(self, int term, double cost, double least) except? -1
    cdef bint is_wanted(self) except? -1
    cdef int keep_trial(self) except? -1
    cdef bint try_in_a_row(self, unsigned int at) except? -1
    cdef bint improves(self, Pick* pick, Ranges ranges, unsigned int at) except? -1
    cdef bint follows(self, unsigned int last, unsigned int at) except? -1
    cdef unsigned int reach(self, unsigned int last) except? -1
    cdef bint is_taken(self, int term) except? -1
    cdef (unsigned int, unsigned int) span(self, int term)
    cdef list highlights(self)
    cdef int term_from(self, unsigned int place) except? -2
    cdef list named_costs(self)
