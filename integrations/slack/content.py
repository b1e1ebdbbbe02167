"""All that a person sees in a Slack message, with its author's own words kept apart.

The text that comes out has no emphasis marks, but keeps Slack's `<...>` references and escapes:
`text.decode` spells those out once the names are known.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from integrations.slack import links
from integrations.slack.text import escape

Json = dict[str, Any]

OWN = "own"
NO_PREVIEW = "[no preview available]"
MAX_DEPTH = 8

_FENCED = re.compile(r"```\n?(.*?)\n?```", re.DOTALL)
_VERBATIM = re.compile(r"`[^`\n]+`|<[^<>]*>")
_EMPHASIS = re.compile(r"(?<![\w*])([*_])(?!\1|\s)([^\n]{1,1000}?)(?<!\s)\1(?![\w*])")
_STRUCK = re.compile(r"(?<![\w~])~(?![\s~/\d])([^~\n]{1,1000})(?<!\s)~(?![\w~])")
_EMOJI = re.compile(r"(?<![^\W_]):([a-z0-9_+-]{1,60}):(?::skin-tone-\d:)?(?![^\W_])")
_QUOTE = "&gt;"


class Piece(NamedTuple):
    kind: str  # OWN, or a kind of `chat.Attachment`.
    text: str
    source: str = ""
    original: str = ""  # The id of the message that a forward shows.


def read(message: Json, *, from_app: bool) -> tuple[str, list[Piece]]:
    """The author's own words, and the rest. All that an app posts counts as its own words."""
    pieces = _body(message)
    for attachment in _items(message, "attachments"):
        pieces += _attachment(attachment)
    if from_app:
        return _flat(pieces), []
    words = "".join(piece.text if piece.kind == OWN else _gap(piece) for piece in pieces)
    rest = [
        piece._replace(text=piece.text.strip("\n"))
        for piece in pieces
        if piece.kind != OWN and piece.text.strip()
    ]
    return words.strip(), rest


def files(message: Json) -> list[Json]:
    """Its own, and those of the messages that it forwards."""
    forwards = [item for item in _items(message, "attachments") if item.get("is_share")]
    holders = [(message, ""), *((item, _original(item)) for item in forwards)]
    return [
        file | {"original": original}
        for holder, original in holders
        for file in _items(holder, "files")
    ]


def _original(forward: Json) -> str:
    link = links.parse(_string(forward, "from_url"))
    return links.message_id(link.channel, link.ts) if link and link.ts else ""


def _body(message: Json) -> list[Piece]:
    """Where there are blocks, Slack shows those. `text` is then only for notifications."""
    pieces = [piece for block in _items(message, "blocks") for piece in _block(block)]
    if any(piece.text.strip() for piece in pieces if piece.kind != "table"):
        return pieces
    return [*_mrkdwn(_string(message, "text")), Piece(OWN, "\n"), *pieces]


def _attachment(item: Json) -> list[Piece]:
    if item.get("is_share") or item.get("is_msg_unfurl"):
        # A link's preview can be hidden from some readers, so its message is fetched by right.
        if not item.get("is_share"):
            return []
        inner = [_nested(part, "message") for part in _items(item, "message_blocks")]
        shown = [_flat(_body(part)) for part in inner] or [_flat(_body(item))]
        text = _lines(*shown) or _fallback(item)
        return [Piece("forward", text, _string(item, "author_name"), _original(item))]
    blocks = [piece for block in _items(item, "blocks") for piece in _block(block)]
    title, address = _plain(_string(item, "title")), _string(item, "title_link")
    fields = (
        ": ".join(filter(None, [_string(field, "title"), _plain(_string(field, "value"))]))
        for field in _items(item, "fields")
    )
    body = _lines(title, _plain(_string(item, "text")), *fields, _flat(blocks))
    text = _lines(
        _plain(_string(item, "pretext")),
        body or _fallback(item),
        _plain(_string(item, "footer")),
        address and _link(address, ""),
    )
    is_table = blocks and all(piece.kind == "table" for piece in blocks)
    return [Piece("table" if is_table else "app", f"\n{text}\n", _string(item, "service_name"))]


def _fallback(item: Json) -> str:
    return _plain(_string(item, "fallback").replace(NO_PREVIEW, ""))


def _block(block: Json) -> Iterator[Piece]:
    match block.get("type"):
        case "rich_text":
            for element in _items(block, "elements"):
                yield from _rich(element)
        case "table":
            rows = [row for row in _list(block, "rows") if isinstance(row, list)]
            lines = (" | ".join(_cell(cell) for cell in row) for row in rows)
            yield Piece("table", _lines(*lines) + "\n")
        case "markdown":
            yield Piece("app", escape(_string(block, "text")) + "\n")
        case "actions" | "input" | "divider":
            pass
        case kind:
            parts = [block.get("title"), block.get("text"), *_list(block, "fields")]
            inline = " ".join(filter(None, map(_text_object, _list(block, "elements"))))
            image = escape(_string(block, "alt_text")) if kind == "image" else ""
            yield Piece("app", _lines(*map(_text_object, parts), inline, image) + "\n")


def _cell(cell: object) -> str:
    match cell:
        case {"type": "rich_text"} if isinstance(cell, dict):
            return " ".join(_flat(list(_block(cell))).split())
        case {"text": str(text)}:
            return escape(" ".join(text.split()))
    return ""


def _text_object(value: object) -> str:
    match value:
        case {"type": "mrkdwn", "text": str(text)}:
            return _plain(text)
        case {"type": "plain_text", "text": str(text)}:
            return _with_emoji(text.replace("<", "&lt;").replace(">", "&gt;"))
    return ""


def _rich(element: Json, depth: int = 0) -> Iterator[Piece]:
    children = _items(element, "elements")
    match element.get("type"):
        case "rich_text_list" if depth < MAX_DEPTH:
            # A list can stand inside a quotation, which `border` shows.
            for number, child in enumerate(children, start=1):
                bullet = f"{number}. " if element.get("style") == "ordered" else "• "
                item = [Piece(OWN, bullet), *_rich(child, depth + 1)]
                yield from [Piece("quote", _flat(item) + "\n")] if element.get("border") else item
        case "rich_text_preformatted":
            code = "".join(_string(child, "text") or _string(child, "url") for child in children)
            yield Piece("quote" if element.get("border") else OWN, _fenced(escape(code)) + "\n")
        case "rich_text_quote":
            yield Piece("quote", "".join(map(_inline, children)) + "\n")
        case _:
            last = "\n"
            for struck, run in groupby(children, lambda child: _has_style(child, "strike")):
                last = "".join(map(_inline, run))
                yield Piece("struck" if struck else OWN, last)
            yield Piece(OWN, "" if last.endswith("\n") else "\n")


def _inline(element: Json) -> str:
    match element:
        case {"type": "user", "user_id": str(user)}:
            return f"<@{escape(user)}>"
        case {"type": "channel", "channel_id": str(channel)}:
            return f"<#{escape(channel)}>"
        case {"type": "usergroup"}:
            return "<!subteam^>"
        case {"type": "broadcast", "range": str(who)}:
            return f"<!{escape(who)}>"
        case {"type": "emoji", "name": str(name)}:
            return _with_emoji(f":{escape(name)}:")
        case {"type": "date", "fallback": str(text)}:
            return escape(text)
        case {"url": str(url)}:
            return _link(url, _string(element, "text"))
    text = escape(_string(element, "text"))
    return f"`{text}`" if _has_style(element, "code") else text


def _mrkdwn(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    rest_is_quoted = in_quote = False
    for number, part in enumerate(_FENCED.split(text)):
        if number % 2:
            before = "" if not pieces or pieces[-1].text.endswith("\n") else "\n"
            pieces.append(Piece("quote" if in_quote else OWN, f"{before}{_fenced(part)}\n"))
            continue
        for line in (part.removeprefix("\n") if number else part).splitlines(keepends=True):
            rest_is_quoted = rest_is_quoted or line.startswith(_QUOTE * 3)
            quoted = rest_is_quoted or line.startswith(_QUOTE)
            in_quote = rest_is_quoted or (quoted and not line.endswith("\n"))
            if quoted:
                line = _flat(_unmarked(re.sub(f"^(?:{_QUOTE})+ ?", "", line)))
            pieces += [Piece("quote", line + "\n")] if quoted else _unmarked(line)
    runs = groupby(pieces, lambda piece: piece.kind)
    return [Piece(kind, "".join(piece.text for piece in run)) for kind, run in runs]


def _unmarked(line: str) -> list[Piece]:
    """Without emphasis marks and with its emoji drawn, but with code and references untouched."""
    kept = iter(_VERBATIM.findall(line))
    line = _with_emoji(_VERBATIM.sub("\0", line))
    for _ in "*_":  # One can stand inside the other.
        line = _EMPHASIS.sub(r"\2", line)
    return [
        Piece("struck" if number % 2 else OWN, re.sub("\0", lambda _: next(kept), part))
        for number, part in enumerate(_STRUCK.split(line))
    ]


def _with_emoji(text: str) -> str:
    def draw(found: re.Match[str]) -> str:
        import emoji  # Its tables take a while to load, and most messages need none.

        return emoji.emojize(f":{found[1]}:", language="alias")

    return _EMOJI.sub(draw, text)


def _plain(mrkdwn: str) -> str:
    return _flat(_mrkdwn(mrkdwn))


def _flat(pieces: list[Piece]) -> str:
    marked = (f"~{piece.text}~" if piece.kind == "struck" else piece.text for piece in pieces)
    return "".join(marked).strip()


def _gap(piece: Piece) -> str:
    return "" if piece.kind == "struck" or not piece.text.startswith("\n") else "\n"


def _link(url: str, label: str) -> str:
    return f"<{escape(url).replace('|', '%7C')}|{escape(label)}>"


def _fenced(code: str) -> str:
    return f"```\n{code}\n```"


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _has_style(element: Json, style: str) -> bool:
    return bool(_nested(element, "style").get(style))


# Apps fill these structures as they like, so no field is taken on trust.


def _string(holder: Json, name: str) -> str:
    return value.replace("\0", "") if isinstance(value := holder.get(name), str) else ""


def _nested(holder: Json, name: str) -> Json:
    return value if isinstance(value := holder.get(name), dict) else {}


def _list(holder: Json, name: str) -> list[object]:
    return value if isinstance(value := holder.get(name), list) else []


def _items(holder: Json, name: str) -> list[Json]:
    return [item for item in _list(holder, name) if isinstance(item, dict)]
