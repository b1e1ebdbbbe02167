"""Markdown as the text that a reader would see, for places that cannot show formatting."""

import textwrap

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_PARSER = MarkdownIt("commonmark", {"html": False})


def as_text(markdown: str) -> str:
    """Quotes and code keep their marks, since a quoted command is not a command."""
    return _render(SyntaxTreeNode(_PARSER.parse(markdown)))


def _render(node: SyntaxTreeNode) -> str:
    parts = [_render(child) for child in node.children]
    match node.type:
        case "text":
            return node.content
        case "softbreak" | "hardbreak":
            return "\n"
        case "code_inline":
            return f"`{node.content}`"
        case "fence" | "code_block":
            return f"```\n{node.content}```"
        case "link" | "image":
            label, address = (
                "".join(parts),
                str(node.attrs.get("href") or node.attrs.get("src", "")),
            )
            return address if label in ("", address) else f"{label} ({address})"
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
