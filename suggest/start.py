"""Where a keystroke starts: with the search that suits the version."""

from suggest.code.search import CodeSearch
from suggest.messages import MessageSearch, has_operators
from suggest.overlays import Overlays
from suggest.query import Query
from suggest.search import Search


def start_search(overlays: Overlays, query: Query) -> Search | CodeSearch | MessageSearch:
    manifest = overlays.reader.manifest
    if manifest.has_messages and has_operators(query.text):
        return MessageSearch(overlays, query)
    return CodeSearch(overlays, query) if manifest.has_code else Search(overlays, query)
