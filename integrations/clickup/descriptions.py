"""ClickUp has no field for links or for a client's own id, so both end a task's description."""

import re
from dataclasses import dataclass

LINK_LABEL = "Linked by Relay:"
MARK = re.compile(r"Relay ref [0-9a-f]{12}\s*$")
# ClickUp may give an address back bare, in angle brackets or as a Markdown link.
_LINK = re.compile(rf"{LINK_LABEL} (?:\[[^\]]*\]\((\S+)\)|<(\S+)>|(\S+))")


def mark(key: str) -> str:
    """Whatever Relay creates ends with this, so that it can be found after a lost answer."""
    return f"Relay ref {key[-12:]}"


@dataclass(frozen=True)
class Description:
    body: str
    links: tuple[str, ...] = ()
    mark: str = ""

    @classmethod
    def parse(cls, markdown: str) -> "Description":
        lines = markdown.split("\n")
        links: list[str] = []
        found = ""
        while lines:
            line = lines[-1].strip()
            if link := _LINK.fullmatch(line):
                links.insert(0, link[1] or link[2] or link[3])
            elif MARK.fullmatch(line) and not found:
                found = line
            elif line:
                break
            lines.pop()
        return cls("\n".join(lines), tuple(links), found)

    def __str__(self) -> str:
        links = (f"{LINK_LABEL} <{url}>" for url in self.links)
        return "\n\n".join(filter(None, [self.body, *links, self.mark]))
