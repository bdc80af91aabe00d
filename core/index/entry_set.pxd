cimport cython

@cython.final
cdef class EntrySet:
    cdef unsigned long long[::1] blocks
    cdef readonly unsigned int size
    cdef long long counted
    cpdef int add(self, unsigned int entry) except? -1
    cdef bint has(self, unsigned int entry) except? -1
    cdef unsigned int count(self) except? -1
    cdef unsigned int next(self, unsigned int entry) except? -1
    cdef EntrySet combined(self, EntrySet other, char operator)
