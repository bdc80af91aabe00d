"""Searches that no person meant: a stray key, or what a broken page sent."""

import re

from core.limits import MAX_QUERY_CHARS
from core.text.folding import fold

JUNK_WORDS = ("undefined", "null")

_JUNK = re.compile(
    r"""(?x)
      ^(?: [a-z] | (?:(?:undefined|null)\b\W*){2,} | \#(?:n/a|name\?|ref!|value!) | \{\d\} | \$(?:q|query|search\w*)
         | \(null\) | \\n | \W*%s\W* )$
    | \[object\ object\]
    | \{\{.*\}\} | \{%.*%\} | <%.*%> | [$\#]\{.*\} | \{[a-z_.]+\??\}   # a template that was not filled in
    | %[a-z_]{3,}% | \bsearch_term_string\b | %7b\w+%7d | ^[\[<](?:q|query|search\w*|keywords?|term)[\]>]$
    """
)


def is_junk(text: str) -> bool:
    folded = fold(text)[:MAX_QUERY_CHARS]
    return folded in JUNK_WORDS or text == "NaN" or bool(_JUNK.search(folded))
