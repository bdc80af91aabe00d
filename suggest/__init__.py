"""From a typed text to a list. It is a pure function of a reader, the overlays and a query.

query     what was typed, as terms
reader    a version's segments
changes   the waiting changes; `built` gives the rows that they apply to, and `shelf` keeps their segments
overlays  those changes, with blocks (`blocked`), pins and trends
sight     what one set of scopes sees of all that
columns   each typed term's choices
kernel    the compiled scan and score
progress  the matches of the text as it was typed
stages    its rewrites: joined, cut (`unspaced`), corrected, or with terms left out (`partial`)
fallback  the `questions` for the engine, and the suggestions in its answers
slots     pins, history, trends and exact matches
composed  the typed text with a popular ending, to fill the list up, if that is in `stock`
search    those steps in order
code      the same for the names in code
messages  the operators of message search, around a search
start     which of those a keystroke takes
profile   all the costs
"""
