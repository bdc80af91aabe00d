import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.index.keys import MAX_KEY_BYTES, text_keys
from core.text.folding import Folded, clean, fold, identity
from core.text.forms import own_words

SCRIPTS = st.text("aB İıßéŁœﬁ①йЁςΣאָبَ사과각ㅅパぱﾊﾟ预กำकि़🎉\u200d\u00ad\u0301_-’1", max_size=20)


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("Łódź Đà Nẵng Ærø Œuvre Þór", "lodz da nang aero oeuvre thor"),
        ("STRAẞE", "strasse"),
        ("İzmir Iğdır", "izmir igdir"),
        ("ΟΔΌΣ οδός", "οδοσ οδοσ"),
        ("Ёлка за\u0301мок", "елка замок"),
        ("שָׁלוֹם", "שלומ"),
        ("أَحْمَد كتـــاب", "احمد کتاب"),
        ("ﾊﾟｿｺﾝ ＡＢＣ１", "ぱそこん abc1"),
        ("“it’s” – «ok»", '"it\'s" - "ok"'),
        ("co\u00adop\u200d\ufe0f\u3000\u00a0x", "coop x"),
        ("٢٠٢٤", "2024"),
        ("藍牙耳機", "蓝牙耳机"),
        ("Lego® 👍🏽 3×4 1½", "lego 👍 3x4 1 1/2"),
    ],
)
def test_folds_together(text, typed):
    assert fold(text) == fold(typed)


@pytest.mark.parametrize(
    ("one", "other"), [("й", "и"), ("ї", "і"), ("ぱ", "は"), ("कुल", "कल"), ("ป่า", "ปา"), ("c++", "c#")]
)
def test_stays_apart(one, other):
    assert not fold(one).startswith(fold(other))


@pytest.mark.parametrize(
    ("word", "steps"),
    [("사과", "ㅅ 사 삭 사고"), ("닭고기", "ㄷ 다 달 닭 닭ㄱ 닭곡"), ("갈가", "갉"), ("의사", "으 읫")],
)
def test_each_korean_keystroke_is_a_prefix(word, steps):
    assert all(fold(word).startswith(fold(step)) for step in steps.split())


def test_identity_ignores_only_case_width_and_spacing():
    assert identity(" Ｙoga\u3000 MAT") == identity("yoga mat")
    assert identity("ΟΔΟΣ İz ﾊﾟ e\u0301") == identity("οδος iz パ é")
    assert len({identity(text) for text in ("su", "şu", "Maße", "Masse", "x2", "x²", "ぱ", "パ")}) == 8


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("loadHTTPConfig", "loadhttpconfig load http config httpconfig"),
        ("std::a-b/c", "std a b c ab"),
        ("don't parse URLs", "don t parse urls dont"),
        ("c++ 64GB", "c + + 64 gb"),
        ("किताब घर", "किताब घर"),
        ("新iPhone壳", "新 iphone 壳 i phone"),
    ],
)
def test_the_words_of_a_text(text, words):
    assert [word.text for word in own_words(Folded(text))] == words.split()


@given(st.one_of(SCRIPTS, st.text()))
def test_folding_ignores_normal_form_and_leaves_no_control_character(text):
    assert fold(unicodedata.normalize("NFD", text)) == fold(unicodedata.normalize("NFC", text))
    assert not any(unicodedata.category(char) == "Cc" for char in fold(text) + identity(text))


@given(st.text("ab 预算ก", min_size=100, max_size=1000))
def test_keys_are_bounded(text):
    keys = text_keys("", clean(text))
    assert all(len(key.encode()) <= MAX_KEY_BYTES for key in keys)


@given(SCRIPTS.map(clean), st.integers(1, 20))
def test_a_span_of_folded_letters_leads_back_to_the_text(text, length):
    folded = Folded(text)
    if needle := folded.folded[:length].rstrip():
        start, end = folded.span(0, len(needle))
        assert not fold(text[:start])
        assert fold(text[start:end]).startswith(needle.strip())
