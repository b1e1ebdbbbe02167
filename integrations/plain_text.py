"""Markdown as the text that a reader would see, for places that cannot show formatting."""

import textwrap

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

MAX_PARSED_CHARACTERS = 20_000  # The slowest input of this length takes about half a second.
MAX_NESTING = 20  # The parser drops whatever is deeper.

_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING})


def as_text(markdown: str) -> str:
    """Quotes and code keep their marks, since a quoted command is not a command.

    Markdown that is too long or too deep to parse is returned as it is.
    """
    if len(markdown) > MAX_PARSED_CHARACTERS:
        return markdown
    tokens = _PARSER.parse(markdown)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        return markdown
    # The parser limits how deep blocks nest, but not emphasis, so that must not become a tree.
    for token in tokens:
        if token.children:
            token.content, token.children = _inline(token.children), None
    return _render(SyntaxTreeNode(tokens))


def _inline(tokens: list[Token]) -> str:
    parts: list[str] = []
    links: list[tuple[int, str]] = []  # Where each open link's label starts, and its address.
    for token in tokens:
        match token.type:
            case "softbreak" | "hardbreak":
                parts.append("\n")
            case "code_inline":
                parts.append(f"`{token.content}`")
            case "image":
                parts.append(_link(_inline(token.children or []), str(token.attrs["src"])))
            case "link_open":
                links.append((len(parts), str(token.attrs["href"])))
            case "link_close":
                start, address = links.pop()
                parts[start:] = [_link("".join(parts[start:]), address)]
            case _:
                parts.append(token.content)
    return "".join(parts)


def _link(label: str, address: str) -> str:
    return address if label in ("", address) else f"{label} ({address})"


def _render(node: SyntaxTreeNode) -> str:
    parts = [_render(child) for child in node.children]
    match node.type:
        case "inline":
            return node.content
        case "fence" | "code_block":
            return f"```\n{node.content}```"
        case "blockquote":
            return textwrap.indent("\n".join(parts), "> ")
        case "bullet_list":
            return "\n".join(f"- {part}" for part in parts)
        case "ordered_list":
            first = int(node.attrs.get("start", 1))
            return "\n".join(f"{number}. {part}" for number, part in enumerate(parts, first))
        case "list_item":
            return "\n".join(parts)
        case "root":
            return "\n\n".join(parts)
        case _:
            return "".join(parts)
