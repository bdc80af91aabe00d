"""The runs of words that suggestions are composed from. They form a ranked list of their own."""

from collections.abc import Iterator

from core.index.names import RUNS
from core.rows.row import Origin, Row
from core.safety.junk import is_junk
from core.text.languages import stop_words
from indexer.sources.searches import text_hash_sql
from indexer.workspace import Workspace

MAX_RUNS = 500_000  # the heaviest, in each scope

_LONGEST_RUN = 4  # in words
LONGEST_ENDING = 8
_MOST_WORDS = 32  # A longer text was pasted.
_INNER_SHARE = (
    0.1  # A composed text should be a whole search, so a run weighs less where a text goes on after it.
)
_LEAST_AS_ENDING = 0.3  # the share of its uses in which a run that ends like `how to` must end the text

# It reads the table `run_weights`: each run with its weight in all texts, and in those that it ends.
HEAVIEST = f"""
    SELECT run, anywhere * {_INNER_SHARE}e0 + ending * {1 - _INNER_SHARE}e0 AS weight,
           ending >= {_LEAST_AS_ENDING}e0 * anywhere AS ends_texts
    FROM run_weights
"""


def cut_into_runs(workspace: Workspace, texts: str) -> None:
    """`texts` is SQL for `id`, `scope` and `text`. This makes the table `runs`, with a row for each run of each."""
    workspace.table(
        "runs",
        f"""WITH split AS (SELECT id, scope, string_split(lower(text), ' ') AS words FROM ({texts})),
            ends AS (SELECT *, unnest(range(1, len(words) + 1)) AS last FROM split WHERE len(words) <= {_MOST_WORDS}),
            spans AS (
                SELECT *, last = len(words) AS is_ending,
                       unnest(range(least(last, if(is_ending, {LONGEST_ENDING}, {_LONGEST_RUN})))) AS more
                FROM ends
            )
            SELECT id, scope, is_ending::INT AS ends, array_to_string(words[last - more : last], ' ') AS text,
                   {text_hash_sql("scope", "text")} AS run
            FROM spans""",
    )


def run_rows(workspace: Workspace, language: str, origin: Origin) -> Iterator[Row]:
    """From the tables `runs` and `heaviest_runs`, which is the result of HEAVIEST."""
    stops = stop_words(language)
    # Rounded, since the last digits of a parallel sum differ from run to run.
    found = workspace.stream(f"""
        SELECT scope, text, printf('%.9g', weight)::DOUBLE AS rounded, ends_texts
        FROM (SELECT DISTINCT run, scope, text FROM runs SEMI JOIN heaviest_runs USING (run))
        JOIN heaviest_runs USING (run)
        WHERE regexp_matches(text, '^[\\pL\\pN#@$]') AND regexp_matches(text, '[\\pL\\pM\\pN+#%]$')
        QUALIFY row_number() OVER (PARTITION BY scope ORDER BY rounded DESC, text) <= {MAX_RUNS}
    """)
    for scope, text, weight, ends_texts in found:
        if (ends_texts or text.rpartition(" ")[2] not in stops) and (" " in text or not is_junk(text)):
            yield Row(text, weight, locale=RUNS, scope=scope, origin=origin)
    workspace.db.execute("DROP TABLE runs; DROP TABLE heaviest_runs")
