"""The inner loops of a search. They are Python in Cython's pure mode, and each .pxd file declares a module's C types.

rewrites  typed terms as ranges of word numbers
judge     the one score: what it costs to find those terms in an entry, and where they lie
top       the best entries so far, and what a client sees of each
lookup    the scans that put entries to the judge
"""
