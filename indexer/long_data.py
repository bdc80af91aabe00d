"""Rows' long `data`, kept out of DuckDB, which cannot sort many wide rows within its memory limit."""

import hashlib
import re
import sqlite3
import uuid
from pathlib import Path

_LONG_CHARS = 600


class LongData:
    """While rows are merged and ranked, a short object stands in for each long one."""

    def __init__(self, path: Path) -> None:
        self._mark = uuid.uuid4().hex  # which no row can hold by chance
        self._stand_in = re.compile(rf'{{"{self._mark} (\w+) \d+":0}}')
        self._db = sqlite3.connect(path, check_same_thread=False)
        self._db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE long (digest PRIMARY KEY, data)")

    def shortened(self, data: str) -> str:
        """Equal data gets equal stand-ins."""
        if len(data) < _LONG_CHARS:
            return data
        digest = hashlib.sha256(encoded := data.encode()).hexdigest()[:32]
        self._db.execute("INSERT OR IGNORE INTO long VALUES (?, ?)", (digest, data))
        return f'{{"{self._mark} {digest} {len(encoded)}":0}}'

    def restored(self, entry: str) -> str:
        return self._stand_in.sub(self._data_of, entry) if self._mark in entry else entry

    def bytes_sql(self, entry: str) -> str:
        """SQL for how many bytes were taken out of an entry."""
        return rf"coalesce(try_cast(regexp_extract({entry}, '{self._mark} \w+ (\d+)', 1) AS INT), 0)"

    def close(self) -> None:
        self._db.close()

    def _data_of(self, stand_in: re.Match[str]) -> str:
        return str(self._db.execute("SELECT data FROM long WHERE digest = ?", [stand_in[1]]).fetchone()[0])
