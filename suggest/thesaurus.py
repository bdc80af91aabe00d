"""The synonyms that hold at one moment: those of the version's build, and the operator's live ones."""

from collections.abc import Sequence

from core.index.arrays import decoded, encoded
from core.index.segment import Segment
from core.synonyms import Synonyms
from suggest.reader import Reader
from typo.synonyms import synonym_words


class Thesaurus:
    """`words` are the segments whose words are in the vocabulary, though no entry may hold them."""

    def __init__(self, reader: Reader, live: Sequence[str]) -> None:
        self.live, self.synonyms = live, Synonyms([*reader.manifest.row_schema.synonyms, *live])
        self.words = list(reader.vocabulary)
        if live:
            self.words.append(segment_of_words(Synonyms(live), reader.manifest.best.get("", 0.0)))


def segment_of_words(synonyms: Synonyms, best: float) -> Segment:
    from core.index.writer import arrays_of_words  # here, since most nodes have no use for NumPy

    return Segment(
        decoded(b"".join(encoded(arrays_of_words(synonym_words(synonyms, best))))), is_private=False
    )
