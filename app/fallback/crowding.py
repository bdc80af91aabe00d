"""The engine counts keys, not entries. So entries that match several times leave its list short."""

from collections.abc import Callable, Sequence

from core.index.keys import MAX_INNER_KEYS, inner_keys, text_keys
from core.text.forms import own_words
from suggest.questions import Option, Question

_LARGEST_SIZE = 2_000


def answers_in_full(
    ask: Callable[[Sequence[Question]], list[list[Option]]], questions: Sequence[Question], needed: int
) -> dict[Question, list[Option]]:
    """If repeated entries leave a list with fewer than `needed`, ask again for more."""
    answers = dict(zip(questions, ask(questions), strict=True))
    if crowded := [one for one in questions if not one.edits and _is_crowded(one, answers[one], needed)]:
        larger = [one._replace(size=min(one.size * MAX_INNER_KEYS, _LARGEST_SIZE)) for one in crowded]
        answers.update(zip(crowded, ask(larger), strict=True))
    return answers


def _is_crowded(question: Question, options: list[Option], needed: int) -> bool:
    # Several of the caller's scopes may each have an entry with one text.
    if len(options) == question.size and len({entry.key for entry, *_ in options}) < needed:
        return True
    locale, matches = question.key.partition("|")[0], 0
    for entry, *_ in options:
        if question.field == "inner":
            keys = inner_keys(locale, text := entry.searchable(), own_words(text))
        else:
            keys = text_keys(locale, entry.text, entry.aliases or ())
        # The engine holds each key once for each scope.
        matches += sum(key.startswith(question.key) for key in keys) * max(len(question.scopes), 1)
    # All the repeats may lie on one shard, whose list the others then hide by filling the gap.
    return matches >= question.size and question.size - (matches - len(options)) < needed
