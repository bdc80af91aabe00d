"""Code search.

query      what was typed: qualifiers such as `repo:`, and a name with what surrounds it
alignment  how typed letters fit the parts of a name, and what that costs
symbols    the entries that fit
values     completions of a qualifier's value
search     those steps in order
"""
