"""CommonMark to Slack's mrkdwn, in pieces that each fit a section block."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from integrations.slack.text import escape

MAX_SECTION_LENGTH = 3000
MAX_LINK_LENGTH = 2000
FENCE = "```"

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKS = {"strong": "*", "em": "_", "s": "~"}
# Anything else between < and > could be a mention.
_LINKABLE = re.compile(r"(?:https?://|mailto:)[^\s<>|]+", re.IGNORECASE)
_IN_URL = r"^\s<>|“”‘’«»…"
_BARE_URL = re.compile(rf"(https?://[{_IN_URL}]{{0,1000}}[{_IN_URL}.,;:!?'\")\]])")
_OPENING_MARK = re.compile(r"(?<!\w)[*_~`](?=\S)")
# What a cut must not go through: a link, an escape or, where it can be helped, a code span or word.
_ATOM = re.compile(r"<[^<>]*>|&\w+;|`[^`\n]{1,200}`|[^<&\s`]{1,200}|.", re.DOTALL)


@dataclass(frozen=True)
class _Passage:
    text: str
    is_code: bool = False
    tight: bool = False  # Follows the one before with no empty line.


def sections(markdown: str) -> list[str]:
    """Escaped first and cut afterwards, since the limit counts the escapes."""
    found: list[str] = []
    for passage in _passages(_PARSER.parse(markdown)):
        gap = "\n" if passage.tight else "\n\n"
        for piece in _pieces(passage):
            if found and len(found[-1]) + len(gap) + len(piece) <= MAX_SECTION_LENGTH:
                found[-1] += gap + piece
            elif piece.strip():
                found.append(piece)
    return found


def _pieces(passage: _Passage) -> Iterator[str]:
    before, after = (f"{FENCE}\n", f"\n{FENCE}") if passage.is_code else ("", "")
    room = MAX_SECTION_LENGTH - len(before + after)
    lines = passage.text.splitlines(keepends=True)
    parts = (
        part for line in lines for part in ([line] if len(line) <= room else _ATOM.findall(line))
    )
    for text in _filled(parts, room):
        yield before + text.removesuffix("\n") + after


def _filled(parts: Iterable[str], room: int) -> Iterator[str]:
    text = ""
    for part in parts:
        if len(text) + len(part) > room:
            yield text
            text = ""
        text += part
    if text:
        yield text


def _passages(tokens: list[Token]) -> Iterator[_Passage]:
    lists = quotes = 0
    bullet, tight, heading = "", False, False
    table: list[list[str]] = []
    for token in tokens:
        match token.type:
            case "bullet_list_open" | "ordered_list_open":
                lists += 1
            case "bullet_list_close" | "ordered_list_close":
                lists -= 1
                tight = lists > 0
            case "list_item_open":
                bullet = f"{token.info}. " if token.info else "• "
            case "blockquote_open" | "blockquote_close":
                quotes += token.nesting
            case "heading_open" | "heading_close":
                heading = token.nesting == 1
            case "tr_open":
                table.append([])
            case "inline" if table:
                table[-1].append(_inline(token, bold=len(table) == 1))
            case "table_close":
                yield _Passage("\n".join("  |  ".join(row) for row in table))
                table = []
            case "inline":
                lead = "    " * (lists - bool(bullet)) + bullet
                lines = (lead + _inline(token, bold=heading)).split("\n")
                quoted = [f"> {line}" if quotes else line for line in lines]
                yield _Passage("\n".join(quoted), tight=tight)
                bullet, tight = "", lists > 0
            case "fence" | "code_block":
                # A zero-width space keeps the content from ending the block.
                content = escape(token.content).replace(FENCE, "`\u200b`\u200b`\u200b")
                yield _Passage(content, is_code=True)
            case "hr":
                yield _Passage("———")


def _inline(line: Token, *, bold: bool) -> str:
    out: list[str] = []
    link: tuple[str, int] | None = None
    paired = {mark for mark in "*_~`" if line.content.count(mark) > 1}
    for token in line.children or ():
        match token.type:
            case "text":
                out.append(escape(token.content) if link else _words(token.content, paired))
            case "code_inline":
                # mrkdwn cannot hold a backtick in a span, so one that looks the same stands in.
                out.append("`" + escape(token.content).replace("`", "\u02cb") + "`")
            case "softbreak" | "hardbreak":
                out.append(" " if link else "\n")
            case "link_open":
                link = link or (str(token.attrs["href"]), len(out))
            case "link_close" if link:
                url, start = link
                out[start:], link = [_link(url, "".join(out[start:]))], None
            case "image":
                label = escape(token.content)
                out.append(label if link else _link(str(token.attrs["src"]), label))
            case _ if token.tag in _MARKS and not (bold and token.tag == "strong"):
                out.append(_MARKS[token.tag])
    text = "".join(out)
    return f"*{text}*" if bold and text else text


def _words(text: str, paired: set[str]) -> str:
    """Literal text with its addresses linked, which a verbatim section does not do by itself."""

    def disarm(mark: re.Match[str]) -> str:
        # mrkdwn has no escape. After a soft hyphen, a mark no longer starts a word.
        return f"\u00ad{mark[0]}" if mark[0] in paired else mark[0]

    return "".join(
        _link(part, "") if index % 2 else escape(_OPENING_MARK.sub(disarm, part))
        for index, part in enumerate(_BARE_URL.split(text))
    )


def _link(url: str, label: str) -> str:
    """`label` is escaped already."""
    target, label = escape(url), " ".join(label.splitlines())
    if not _LINKABLE.fullmatch(url):
        return label
    if len(target + label) > MAX_LINK_LENGTH:
        return f"{label} {target}".strip()
    return f"<{target}|{label}>" if label and label != target else f"<{target}>"
