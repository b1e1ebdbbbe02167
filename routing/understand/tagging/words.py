"""A message's words, and the types of name that can be spotted in them."""

import re
from dataclasses import dataclass, field
from enum import StrEnum, auto


class NameType(StrEnum):
    """Each comment gives the value that `Word.names` holds."""

    TICKET = auto()  # "ENG-4" however it was typed; a ClickUp id or a ticket's link as it stands.
    RELAY = auto()
    # From here to ACTION, the workspace's own spelling. If several fit, the words as typed.
    PERSON = auto()
    STATUS = auto()
    LABEL = auto()
    PROJECT = auto()
    TEAM = auto()
    REPO = auto()
    ACTION = auto()
    CHOICE = auto()  # A choice of an action's parameter: "production" for "prod".
    CYCLE = auto()  # Its name, "this sprint", "next sprint", "last sprint" or "sprint 13".
    PRIORITY = auto()  # urgent, high, medium or low.
    DATE = auto()  # The whole phrase, such as "nov 14".
    TIME = auto()  # The whole phrase, such as "5 pm" or "30 mins".
    NUMBER = auto()  # In digits.
    VERSION = auto()
    LINK = auto()  # The address.
    PULL = auto()  # A pull request's link, or its number in "#412" and "PR 412".
    PATH = auto()  # Shaped like a branch, a file or an identifier.


class Form(StrEnum):
    """How a word is written."""

    MENTION = auto()  # With an @.
    CAPITAL = auto()
    QUOTED = auto()  # Between quotation marks. The marks are words of their own.
    CODE = auto()  # Between backticks.
    BLOCK = auto()  # A whole code block, quoted line or ~struck~ text, which is never a request.
    EMOJI = auto()
    MISSPELT = auto()  # `spelling` is a guess.


@dataclass(slots=True)
class Word:
    text: str  # As typed: message[start:end].
    start: int
    end: int
    spelling: str  # In lower case, without its @, and with a typo mended.
    # Every word of a longer name, such as "In Review", carries the whole name.
    names: dict[NameType, str] = field(default_factory=dict)
    forms: set[Form] = field(default_factory=set)


_STRAIGHT = str.maketrans("‘’“”\u00a0", "''\"\" ")
_ADDRESS = r"https?://[^\s<>|`]*[^\s<>|`.,;:!?)\"'*_~]"
_WORD = re.compile(
    rf"""(?P<block>```.*?(?:```|\Z)|(?:^(?:>|&gt;)[^\n]*+(?:\n(?=>|&gt;))?)+
        |(?<!\S)~~?[^\s~][^~\n]{{0,500}}+(?<!\s)~~?(?!\w))
    |<(?P<labelled>https?://[^\s<>|]++)(?:\|[^<>\n]*+)?>
    |(?P<link>{_ADDRESS})
    |(?P<emoji>(?<![^\W_]):(?:[a-z][a-z_+\d-]*+|[+-]1|100):|[\u2600-\u27bf\U0001f000-\U0001faff])
    |(?P<skipped>[*_~`\ufe0f\u200b-\u200d])
    |--?>|=>|[<>]=|\.\.+|'s\b|\n\s*
    |\d{{1,2}}:\d\d(?:[ap]m)?\b|\d+(?=(?:pts?|points?|sp)\b)
    |@?[^\W_]++(?:(?:[-/]|_++|(?<=\d)\.(?=\d)|\.(?=(?-i:[a-z]{{1,4}})\b(?<!\.it)(?<!\.and)))
        [^\W_]++)*+(?:'(?!s\b)[^\W_]++|(?<=\b[cf])(?:\+\+|\#))?
    |\S""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_QUOTATION = re.compile(r"\"[^\"]+\"|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w)){1,500}+'(?!\w)")
_INLINE_CODE = re.compile(r"(?<!`)`[^`\n]+`")
# Left to be mended as a typo, "wasnt" would become "want".
_LOST_APOSTROPHE = re.compile(
    r"^((?:is|are|was|were|do|does|did|has|have|had|[cw]ould|should|must|need|ai|ca|wo)n(?=t$)"
    r"|(?:you|they)(?=re$)|(?:we|you|they)(?=ve$)|(?:you|they|it)(?=ll$))"
)


def split(message: str) -> list[Word]:
    """Slack's marks for bold, italics and code are no words, so formatted text reads as plain."""
    text = message.translate(_STRAIGHT)
    enclosed = {Form.QUOTED: bytearray(len(text)), Form.CODE: bytearray(len(text))}
    for form, pattern in ((Form.QUOTED, _QUOTATION), (Form.CODE, _INLINE_CODE)):
        for found in pattern.finditer(text):
            enclosed[form][found.start() + 1 : found.end() - 1] = b"\1" * (len(found[0]) - 2)
    words = []
    for found in _WORD.finditer(text):
        if found["skipped"]:
            continue
        start, end = found.span()
        spelling = "\n" if found[0].isspace() else _LOST_APOSTROPHE.sub(r"\1'", found[0].lower())
        word = Word(message[start:end], start, end, spelling)
        word.forms = {form for form, inside in enclosed.items() if inside[start]}
        if found["block"]:
            word.forms = {Form.BLOCK}
        elif address := found["labelled"] or found["link"]:
            word.names[NameType.LINK] = address
        elif found["emoji"]:
            word.forms.add(Form.EMOJI)
        elif len(word.text) > 1 and word.text[0] == "@":
            word.forms.add(Form.MENTION)
            word.spelling = word.spelling[1:]
        elif word.text[0].isupper():
            word.forms.add(Form.CAPITAL)
        words.append(word)
    return words
