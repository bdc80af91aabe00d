"""Which of a log's distinct queries the filters must read. The rest are cleared in SQL, by their words."""

from core.safety.junk import JUNK_WORDS
from core.safety.screen import Screen, suspect_phrases
from indexer.workspace import Workspace


def mark_suspects(workspace: Workspace, screen: Screen, texts: str) -> None:
    """`texts` names a table with `id` and `text`. This makes the table `suspects`, with the ids to be read."""
    words = f"SELECT id, unnest(string_split(text, ' ')) AS word FROM {texts}"
    distinct = workspace.stream(
        f"SELECT DISTINCT word FROM ({words}) WHERE regexp_full_match(word, '[a-z]+')"
    )
    cleared = (row for row in distinct if screen.clears(*row))
    workspace.spool("cleared_words", {"word": "VARCHAR"}, cleared)
    workspace.db.execute(
        f"""CREATE OR REPLACE TABLE suspects AS
            SELECT id FROM ({words}) ANTI JOIN cleared_words USING (word)
            UNION SELECT id FROM {texts}
            WHERE length(text) = 1 OR list_has_any(string_split(text, ' '), ?) OR regexp_matches(text, ?)""",
        [list(JUNK_WORDS), suspect_phrases()],
    )
