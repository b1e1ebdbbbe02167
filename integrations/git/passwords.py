"""Passwords that are recognised by their variable's name, as in `DB_PASSWORD = "..."`."""

import re

SURE = (
    r"(?:pass(?:word|wd|phrase)|secret|secret_key_base|(?<=[_.-])(?:pass|pwd?)"
    r"|(?:api|secret|access|private|signing|encryption|master)[_-]?key"
    r"|(?:access|api|auth|bot|refresh)[_-]?token)"
)
# Most keys and tokens are those of a dictionary or a parser, so their value must look random too.
NAME = rf"(?:(?P<sure>{SURE})|key|token|salt|credentials?)"
TYPE = r"(?::[ \t]?[\w&\[\]]{1,20}[ \t])"
QUOTED = r"""[br]?(?P<quote>["'`])(?P<value>(?![\s),+;.])(?:\\.|(?!(?P=quote))[^\\\n]){1,4000})"""
BARE = r"""(?P<value>[^\s"'`=][^\s;&"'`]*)"""

ANYWHERE = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""{NAME}["'\])]{{0,2}}{TYPE}?[ \t]{{0,40}}(?:[:=!]?==?|=>|:|\|\||\?\?|\bor\b)"""
        rf"[ \t]{{0,40}}{QUOTED}(?P=quote)",
        # The default of a look-up, as in getenv("DB_PASSWORD", "...").
        rf"""\(["']\w{{0,80}}?{NAME}(?-i:(?<=[A-Z]))["'], ?(?:default ?= ?)?{QUOTED}(?P=quote)""",
        rf"(?P<sure>identified by|with password) (?!`){QUOTED}(?P=quote)",
        rf"{NAME}>(?P<value>[^<>\n]+)</",
        rf";(?P<sure>password|pwd)={BARE}",
    )
)
# In source code, what follows a name without quotes is more code.
OUTSIDE_SOURCE = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{NAME}(?:=|:-){BARE}",
        rf"^[-+# \t]{{0,80}}[\w.-]{{0,80}}?{NAME}[ \t]{{0,40}}[:=][ \t]{{1,40}}"
        r"""(?P<value>[^\s"'`][^\r\n]*)""",
        rf"{NAME}\*{{0,2}}:\*{{0,2}} (?P<value>[^\s\"'`]{{1,4000}})(?=\r?$)",
        rf"(?:^[-+ ]?ENV \w{{0,80}}?|--){NAME} (?!-){BARE}",
    )
)
ON_THE_NEXT_LINE = re.compile(
    rf"""name: ["']?\w{{0,80}}?{NAME}["']?\r?\n[-+ ]{{0,80}}value: (?P<value>[^\r\n]+)""",
    re.IGNORECASE,
)
# Much quicker than the patterns, and few lines pass it.
HINT = re.compile("pass|pw|secret|key|token|salt|credential|identified")
PLACEHOLDER = re.compile(
    r"""["']?(?:\$[{(A-Z]|[{<\[]|%[(s])|[A-Z]+(?:_[A-Z]+)+$|[|>~][-+]?$|\*+$|\.\.\.$"""
    r"|(?i:true|false|null|none|yes|no|str|string|required|write|read)$"
    r"|(?i:.{0,200} pass(?:word|phrase)|pass(?:word|phrase)s? )"  # A label or a message.
)
RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.!@#$%^&*~-]{12,}")

# The name of a button, a field or a page that is about a password.
ON_SCREEN = re.compile(
    r"(?:forgot|reset|confirm|change|enter|show|hide|invalid|wrong|repeat)", re.I
)
WORDS = re.compile(r"[^\W\d_]+(?:[ '’,/-]+[^\W\d_]+)*[.!?:…]?")


def _is_wording(found: re.Match[str]) -> bool:
    """Whether the value only spells its own name, or is text for people to read."""
    value = found["value"].strip("\"',")
    start = found.start("sure" if found["sure"] else 0)
    name = re.split(r"\W", found.string[max(0, start - 80) : start])[-1] + (found["sure"] or "")
    spelled, said = (re.sub(r"[\W_]", "", words).lower() for words in (name, value))
    # But `password = "password"` may well be a real password.
    if said.removeprefix("x") == spelled and not (value.isalpha() and value.islower()):
        return True
    is_prompt = " " in value and value.endswith(("?", ":", "…"))
    is_label = ON_SCREEN.match(name) and (" " in value or value.istitle() or value[:1] == "/")
    return bool(WORDS.fullmatch(value.removeprefix("/")) and (is_prompt or is_label))


def hide(text: str, mask: str, *, source: bool) -> str:
    """Keeps line numbers as they were."""

    def hidden(found: re.Match[str]) -> str:
        value = found["value"]
        if PLACEHOLDER.match(value) or not (found["sure"] or RANDOM.fullmatch(value)):
            return found[0]
        if _is_wording(found):
            return found[0]
        start, end = found.span("value")
        return f"{found.string[found.start() : start]}{mask}{found.string[end : found.end()]}"

    def within(line: str) -> str:
        for pattern in ANYWHERE if source else (*ANYWHERE, *OUTSIDE_SOURCE):
            line = pattern.sub(hidden, line)
        return line

    lines = (within(line) if HINT.search(line.lower()) else line for line in text.split("\n"))
    return ON_THE_NEXT_LINE.sub(hidden, "\n".join(lines))
