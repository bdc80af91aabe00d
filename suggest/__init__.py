"""From a typed text to a list. It is a pure function of a reader, the overlays and a query.

query       what was typed, as terms
reader      a version's segments, and the views of them that one query has
changes     the waiting changes, as entries that they add and entries that they replace
built       a version's entries as rows again, for those changes to apply to
candidates  the entries that hold some terms: as a completion, inside the text, or in any order
guesses     rewrites of the terms: forms, typos, and some left out
score       popularity, less the cost of each liberty taken
slots       pins, history and the best exact completion first, and then the rest by score
composed    the typed text with a popular ending, to fill the list up
fallback    the questions for the engine, and the candidates in its answers
search      those steps in order, around the questions for the engine
code        the same for the names in code
messages    the operators of message search, around a search
start       which of those a keystroke takes
ready_lists the lists that the build made for the commonest keystrokes
validity    whether such a list, or a cached one, is still right
"""
