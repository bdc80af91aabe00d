import pytest

from core.errors import ForetypeError
from core.settings import load_settings


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "foretype.toml"


def test_flags_beat_variables_which_beat_the_file(toml, monkeypatch):
    toml.write_text("max_age_seconds = 1")
    assert load_settings().max_age_seconds == 1
    monkeypatch.setenv("FORETYPE_MAX_AGE_SECONDS", "2")
    assert load_settings().max_age_seconds == 2
    assert load_settings(max_age_seconds=3).max_age_seconds == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('engine_ulr = "https://a:s3cret@host"', "engine_ulr"),
        ("= 1", "not valid TOML"),
        ("format = 99", "format"),
        ("[collections.Big]", "lower-case"),
    ],
)
def test_a_bad_file_is_explained_without_its_values(toml, content, message):
    toml.write_text(content)
    with pytest.raises(ForetypeError, match=message) as raised:
        load_settings()
    assert "s3cret" not in str(raised.value)
