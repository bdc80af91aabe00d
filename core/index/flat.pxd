cimport cython

@cython.final
cdef class Strings:
    cdef const unsigned char[::1] letters
    cdef const unsigned int[::1] at
    cdef readonly unsigned int count
    cpdef bytes raw(self, unsigned int number)
    cpdef str text(self, unsigned int number)
    cdef unsigned int characters(self, unsigned int number) except? -1
    cdef int compare(self, unsigned int number, bytes key) except? -1
    cpdef (unsigned int, unsigned int) find(self, bytes key, bint is_start)

@cython.final
cdef class Field:
    cdef readonly Strings keys
    cdef const unsigned int[::1] posting_at, postings, tree, held_at, held

cdef class FlatSegment:
    cdef readonly unsigned int size
    cdef readonly Field starts, words, facets
    cdef readonly Strings texts, data, keys
    cdef const double[::1] popularities
    cdef const unsigned long long[::1] signatures, identities, spelling
    cdef const unsigned int[::1] spelling_at
    cdef const unsigned char[::1] bits, lengths
    cdef const unsigned short[::1] places, origins
    cdef const unsigned int[::1] origin_at, groups
    cdef double popularity(self, unsigned int entry) except? -1
    cdef bytes key(self, unsigned int entry)
    cdef (unsigned int, unsigned int) span_in_text(self, unsigned int entry, unsigned int start, unsigned int end)

cpdef unsigned int spelling_hash(str text, int without=*, int also_without=*) except? -1
