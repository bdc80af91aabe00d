"""Logs as JSON lines. An exception shows its type and its frames, but not its text, which may be a user's."""

import logging
import re
import traceback
from datetime import UTC, datetime

import msgspec

# gunicorn quotes a request that it cannot parse or serve.
_QUOTED_REQUEST = re.compile(r"(?s)(Invalid request from ip=\S*|Error handling \w+).*")


class JsonFormatter(logging.Formatter):
    """Writes each log record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "process": record.process,
            "message": _QUOTED_REQUEST.sub(r"\1", record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            line |= {"error": record.exc_info[0].__name__, "trace": traceback.format_tb(record.exc_info[2])}
        return msgspec.json.encode(line).decode()


def configure() -> None:
    """A program that has given the `foretype` logger a handler keeps it."""
    log = logging.getLogger("foretype")
    if not log.handlers:
        log.addHandler(logging.StreamHandler())
        log.setLevel(log.level or logging.INFO)
        log.propagate = False
        for handler in (*log.handlers, *logging.getLogger("gunicorn.error").handlers):
            handler.setFormatter(JsonFormatter())
