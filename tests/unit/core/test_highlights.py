import pytest

from core.text.highlights import highlights


@pytest.mark.parametrize(
    ("text", "typed", "spans"),
    [
        ("Desk-Lamp (red)", "desk-l", [(0, 6)]),
        ("Desk-Lamp (red)", "lamp (r", [(5, 12)]),
        ("Desk-Lamp (red)", "lamp de", [(0, 2), (5, 9)]),
        ("Große Straße", "strass", [(6, 11)]),
        ("new car", "new n", []),
        ("clamp", "lamp", []),
    ],
)
def test_a_text_outside_the_segments_is_highlighted_where_the_typed_words_start(text, typed, spans):
    assert highlights(text, typed) == spans
