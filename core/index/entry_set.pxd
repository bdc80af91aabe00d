cimport cython

@cython.final
cdef class EntrySet:
    cdef unsigned long long[::1] blocks
    cdef readonly unsigned int size
    cdef long long counted
    cpdef int add(self, unsigned int entry)
    cdef bint has(self, unsigned int entry)
    cdef unsigned int count(self)
    cdef unsigned int next(self, unsigned int entry)
    cdef EntrySet combined(self, EntrySet other, char operator)
