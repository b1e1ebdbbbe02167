"""One JSON object a line, with no message text and no secret."""

import json
import logging
import traceback
from datetime import UTC, datetime

FIELDS = ("workspace", "decision", "job", "kind", "route", "rule", "guard", "outcome", "model")
OURS = ("relay", "routing", "integrations")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.split(".")[0] in OURS
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            # Libraries fill their messages with URLs and bodies, so those are left unfilled.
            "event": record.getMessage() if ours else str(record.msg)[:200],
            **{field: getattr(record, field) for field in FIELDS if hasattr(record, field)},
        }
        if record.exc_info and record.exc_info[0]:
            # An exception's text can quote the input that caused it; its type and place cannot.
            line["error"] = record.exc_info[0].__name__
            line["stack"] = [
                f"{frame.filename}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(record.exc_info[2])
            ]
        return json.dumps(line)
