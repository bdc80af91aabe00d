"""Which word sequences are phrases that someone would search for, and how much each weighs."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

import wordfreq

from indexer.messages.counting import Said
from indexer.messages.words import SmallWords
from indexer.tally import Tally

_NO_PHRASE = "enough people wrote it, but its words meet only by chance, or mostly within a longer phrase"
_NO_TOPIC = "enough people wrote it, but it is a single word that is no commoner here than anywhere"
_LIFT = 5.0  # how much more often than by chance the halves of a phrase must meet
_ABSORBED = 0.75  # the share of a fragment's uses that lie within one longer phrase
_SURE_USES = 10  # With fewer, a fragment may yet stand alone, so it only ranks lower.
_FRAGMENT = 0.3
_SINGLE_WORD = 0.2  # Without it, single words fill every list.
_WITH_SMALL_WORDS = 0.15  # People say `install the package` far more often than they search for it.
_SMALL_EDGE = 0.3  # and this for a small word at its start, and again at its end
_TOPICAL = 2.0  # how much commoner than in the language at large a single word must be here


def chosen(all_said: Iterable[Said], small_words: SmallWords, tally: Tally) -> Iterator[Said]:
    """`all_said` holds every sequence with enough authors in one scope."""
    plain: dict[str, Said] = {}
    for said in all_said:
        if said.kind != "phrase":
            yield said._replace(weight=said.weight * _SINGLE_WORD)
        elif small_words.is_plain(said.name):
            plain[said.name] = said
        else:
            edges = sum(bool(small_words.role(word)) for word in itemgetter(0, -1)(said.name.split()))
            yield said._replace(weight=said.weight * _WITH_SMALL_WORDS * _SMALL_EDGE**edges)
    kept = {said.name: said for said in _chosen_plain(plain, small_words.language)}
    yield from kept.values()
    for name, said in plain.items():
        if name not in kept and not said.scope:
            tally.record(name, _NO_PHRASE if " " in name else _NO_TOPIC, said.uses)


def _chosen_plain(candidates: Mapping[str, Said], language: str) -> Iterator[Said]:
    total = sum(one.uses for name, one in candidates.items() if " " not in name)
    phrases = {name: one for name, one in candidates.items() if _cohesive(name, candidates, total)}
    within: dict[str, int] = {}
    for name, one in phrases.items():
        words = name.split()
        for part in {
            " ".join(words[start:end])
            for start in range(len(words))
            for end in range(start + 1, len(words) + 1)
        }:
            if part != name:
                within[part] = max(within.get(part, 0), one.uses)
    general = wordfreq.get_frequency_dict(language, "small")
    for name, said in phrases.items():
        uses, weight = said.uses, said.weight
        if within.get(name, 0) >= _ABSORBED * uses:
            if uses >= _SURE_USES and " " in name:
                continue
            weight *= _FRAGMENT
        if " " in name:
            yield said._replace(weight=weight)
        elif len(name) > 2 - (not name.isascii()) and uses / total >= _TOPICAL * general.get(name, 0):
            yield said._replace(weight=weight * _SINGLE_WORD)


def _cohesive(name: str, candidates: Mapping[str, Said], total: int) -> bool:
    words, uses = name.split(), candidates[name].uses
    for cut in range(1, len(words)):
        left, right = candidates.get(" ".join(words[:cut])), candidates.get(" ".join(words[cut:]))
        # Halves that mostly occur together belong together, even if they are all that a small corpus holds.
        if (
            left
            and right
            and uses < min(_LIFT * left.uses * right.uses / total, min(left.uses, right.uses) / 2)
        ):
            return False
    return len(set(words)) == len(words)
