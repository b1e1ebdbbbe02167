"""Claude's Markdown, written out again by code so that it can do nothing but be read.

Text in a repo or ticket can steer Claude. A link that it made up could carry what it has read to
a stranger as soon as a chat client previews it, so only addresses that it was shown stay links.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from integrations.chat import code, code_block, link, plain

URL = re.compile(r"(?:https?://|www\.)[^\s<>\"'`)\]]*[^\s<>\"'`)\].,;:!?]", re.IGNORECASE)
CITATION = re.compile(r"(?P<path>[^\s:`]+):(?P<first>\d{1,7})(?:[-–](?P<last>\d{1,7}))?")
SPECIAL = re.compile(rf"({URL.pattern}|(?<![\w./-])[\w./-]+:\d+(?:[-–]\d+)?)", re.IGNORECASE)
EMPHASIS = {"strong": "**", "em": "*", "s": "~~"}
MAX_EMPHASIS_DEPTH = 10

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@dataclass(frozen=True)
class Prose:
    """`cite(path, first, last)` gives the Markdown for a place, or "" if it is no such thing."""

    known_urls: frozenset[str] = frozenset()
    cite: Callable[[str, int, int], str] = lambda path, first, last: ""
    escape: Callable[[str], str] = plain

    def __call__(self, markdown: str) -> str:
        return self._blocks(_tree(_parser.parse(markdown)))

    def line(self, markdown: str) -> str:
        return self._inline(_tree(_parser.parseInline(" ".join(markdown.split()))))

    def _blocks(self, parent: SyntaxTreeNode) -> str:
        return "\n\n".join(filter(None, map(self._block, parent.children)))

    def _block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "fence" | "code_block":
                return code_block(node.content)
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1))
                items = []
                for number, item in enumerate(node.children, start):
                    marker = "- " if node.type == "bullet_list" else f"{number}. "
                    indent = "\n" + " " * len(marker)
                    items.append(marker + self._blocks(item).replace("\n", indent))
                return "\n".join(items)
            case "table":  # Chat has no tables, so each row becomes an item of a list.
                heads, *rows = (
                    [self._inline(cell) for cell in row.children]
                    for part in node.children
                    for row in part.children
                )
                labelled = (
                    [
                        f"{head}: {cell}" if head else cell
                        for head, cell in zip(heads, row, strict=True)
                        if cell
                    ]
                    for row in rows
                )
                return "\n".join(f"- {'; '.join(cells)}" for cells in labelled) or "; ".join(heads)
            case "heading":
                return f"**{self._inline(node)}**"
            case "paragraph":
                return self._inline(node)
        return self._blocks(node)

    def _inline(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text":
                parts = SPECIAL.split(node.content)
                return _joined(
                    self._special(part, self.escape) if odd % 2 else self.escape(part)
                    for odd, part in enumerate(parts)
                )
            case "code_inline":
                return self._special(node.content, code)
            case "softbreak" | "hardbreak":
                return "\n"
            case "image":
                return code(node.content or "image")
            case "link":
                url = str(node.attrs["href"])
                label = "".join(part.content for part in node.walk() if not part.is_nested)
                if url in self.known_urls:
                    return link(label, url)
                return self._special(label, code)
        mark = EMPHASIS.get(node.type, "")
        return mark + _joined(map(self._inline, node.children)) + mark

    def _special(self, text: str, otherwise: Callable[[str], str]) -> str:
        if URL.fullmatch(text):
            return link(text, text) if text in self.known_urls else code(text)
        if place := CITATION.fullmatch(text):
            cited = self.cite(place["path"], int(place["first"]), int(place["last"] or 0))
            return cited or otherwise(text)
        return otherwise(text)


def _tree(tokens: list[Token]) -> SyntaxTreeNode:
    """The parser limits how deep blocks nest, but not emphasis, which would overflow the stack."""
    for token in tokens:
        token.children = token.children and list(_without_deep_emphasis(token.children))
    return SyntaxTreeNode(tokens)


def _without_deep_emphasis(tokens: list[Token]) -> Iterator[Token]:
    depth = 0
    for token in tokens:
        step = token.nesting if token.tag in EMPHASIS else 0
        if not step or max(depth, depth + step) <= MAX_EMPHASIS_DEPTH:
            token.children = token.children and list(_without_deep_emphasis(token.children))
            yield token
        depth += step


def _joined(parts: Iterable[str]) -> str:
    """Keeps apart what would fuse: two code spans into neither, "!" and a link into an image."""
    kept = [""]
    for part in filter(None, parts):
        kept += [" ", part] if kept[-1][-1:] + part[0] in ("``", "![") else [part]
    return "".join(kept)
