import uuid

from hypothesis import example, given, settings
from hypothesis import strategies as st

from core.index.store import read_store
from core.scopes import SECTIONS as SCOPE_SECTIONS
from core.scopes import ScopeIndex
from core.settings import load_settings
from core.shelves import scope_tag
from indexer.merge import merge
from indexer.rows import Row, Tally
from indexer.scopes import write_scopes
from indexer.synonyms import Synonyms
from indexer.workspace import open_workspace
from typo.choices import Choices
from typo.scoped import ScopedVocabulary
from typo.vocabulary import SECTIONS

WORDS = st.lists(st.text("abc", min_size=2, max_size=9), min_size=1, max_size=40)


@settings(max_examples=15)
@given(WORDS, WORDS, WORDS)
@example(["falconry"], ["falcon"], ["falconnn"])
def test_the_words_of_other_scopes_change_no_correction(tmp_path, mine, theirs, typed):
    def corrections(rows):
        path = tmp_path / uuid.uuid4().hex
        with open_workspace(load_settings()) as workspace:
            merge(workspace, rows, Synonyms.read(None), Tally())
            write_scopes(workspace, path)
        numbers = ScopeIndex(*read_store(path, *SCOPE_SECTIONS)).numbered((scope_tag("mine"),))
        choices = Choices(ScopedVocabulary(read_store(path, *SECTIONS), numbers), 0)
        return [
            (choices.looks_wrong(word, finished), choices.corrections(word, finished))
            for word in typed + theirs
            for finished in (False, True)
        ]

    own = [Row(word, count, scope="mine") for count, word in enumerate(mine, 1)]
    assert corrections(own) == corrections(own + [Row(word, 99, scope="theirs") for word in theirs])
