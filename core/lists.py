from pathlib import Path

from core.decoding import as_text
from core.errors import ForetypeError


def read_list(path: Path) -> list[str]:
    """The lines of a small settings file, less blank ones and comments, which start with `# `."""
    try:
        with path.open("rb") as file, as_text(file) as text:
            lines = text.read().splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise ForetypeError(f"Cannot read {path} as UTF-8 text: {error}") from None
    return [line.strip() for line in lines if line.strip() and not line.lstrip().startswith("# ")]
