"""People's words as Markdown for a tracker. They stay text, and code stays code."""

import re
import textwrap
from collections.abc import Callable

from integrations.chat import code, code_block, link, plain
from routing.handlers.context import HandlerContext

SIGNED = "Asked for by"
ADDRESS = re.compile(r"(https?://[^\s<>`]*[\w/=])")
CODE_BLOCK = re.compile(r"```(?:[a-z]{1,12}\n)?(.*?)(?:```|\Z)", re.DOTALL)
_INLINE_CODE = re.compile(r"`([^`\n]+)`")


def as_typed(text: str) -> str:
    return _blocks(text, _prose)


def quoted(author: str, text: str) -> str:
    """Code blocks stand outside the quote, where both trackers show them as code."""
    return _blocks(f"{author}: {text}" if author else text, lambda part: as_quote(_prose(part)))


def as_quote(markdown: str) -> str:
    return textwrap.indent(markdown, "> ", lambda _: True)


def signed(context: HandlerContext, markdown: str) -> str:
    url = context.original.url
    source = f" {link('See the request', url)}" if url else ""
    signature = f"{SIGNED} {plain(context.author.name)} through Relay.{source}"
    return f"{markdown}\n\n{signature}".lstrip()


def _blocks(text: str, prose: Callable[[str], str]) -> str:
    parts = CODE_BLOCK.split(text)
    blocks = (
        code_block(part.strip("\n")) if n % 2 else prose(part) for n, part in enumerate(parts)
    )
    return "\n\n".join(filter(None, blocks))


def _prose(text: str) -> str:
    parts = _INLINE_CODE.split(text.strip())
    return "".join(code(part) if n % 2 else _with_links(part) for n, part in enumerate(parts))


def _with_links(text: str) -> str:
    """Escaping would break an address, so each becomes a link."""
    parts = ADDRESS.split(text)
    text = "".join(link(part, part) if n % 2 else plain(part) for n, part in enumerate(parts))
    return text.replace("![", r"\![")  # Or it would be an image.
