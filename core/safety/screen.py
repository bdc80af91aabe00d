"""The one filter for all text that the public wrote: search logs, messages and live trends."""

from collections.abc import Sequence

from core.folding import fold
from core.phrases import Phrases
from core.safety.offensive import Offensive
from core.safety.personal import personal_data
from core.settings import LiveOptions


class Screen:
    def __init__(self, settings: LiveOptions, sample: Sequence[str]) -> None:
        self._offensive = Offensive(settings.allow, sample)
        self._protected = Phrases.folded(settings.protect)
        self._names = set(map(fold, settings.protect))

    def objection(self, text: str, language: str = "") -> str | None:
        """Why the text must not be suggested. The reason never quotes it."""
        if reason := personal_data(text):
            return f"holds {reason}"
        if self._offensive.within(text, language):
            return "offensive"
        if self._protected and self._protected.within(text) and fold(text) not in self._names:
            return "completes a protected name"
        return None
