"""What `doctor` reports. Every fault comes with its fix."""

from dataclasses import dataclass

OK, NOTE, FAULT = "ok", "note", "fault"
INSTALL = "run `cogniz-hooks install` (or the clone's install.py) in the project"


@dataclass
class Finding:
    check: str
    level: str
    detail: str
    fix: str = ""
