"""The names that have fitted so far."""

from math import inf

from suggest.score import Candidate


class Pool(dict[str, Candidate]):
    """Candidates by their entries' keys, each under its best score."""

    def add(self, candidate: Candidate) -> None:
        if self.setdefault(key := candidate.key, candidate).score < candidate.score:
            self[key] = candidate

    def best(self) -> list[Candidate]:
        """Equal scores go by popularity and then by text, whichever segment holds them."""
        return [
            one
            for _, one in sorted(
                self.items(), key=lambda pair: (-pair[1].score, -pair[1].popularity, pair[0])
            )
        ]

    def floor(self, size: int) -> float:
        """The score that a candidate needs to be among the best `size`."""
        return sorted([one.score for one in self.values()])[-size] if len(self) >= size else -inf
