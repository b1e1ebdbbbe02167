"""Slack's wire text, with its `<...>` references and three escapes, to and from plain text."""

import re
from collections.abc import Callable

_REFERENCE = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_MENTION = re.compile(r"<@([A-Z0-9_]{1,32})(?:\|[^<>]*)?>")
_BARE_CHANNEL = re.compile(r"<#([A-Z0-9_]{1,32})\|?>")
_SCHEME = re.compile(r"^(?:https?://|mailto:|tel:)")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescape(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def mentioned(text: str) -> list[str]:
    """The user ids that the text mentions, once each, in order."""
    return list(dict.fromkeys(_MENTION.findall(text)))


def channels(text: str) -> list[str]:
    """The ids of the channels that the text mentions without giving their names."""
    return list(dict.fromkeys(_BARE_CHANNEL.findall(text)))


def decode(text: str, name_of: Callable[[str], str | None] = lambda _: None) -> str:
    """The text as its author saw it. `name_of` gives the name for a user's or channel's id."""

    def spell_out(reference: re.Match[str]) -> str:
        target, label = reference[1], reference[2] or ""
        sign, rest = target[:1], target[1:]
        if sign in ("@", "#"):
            return sign + (escape(name_of(rest) or "") or label or rest)
        if sign == "!":
            is_group = rest.startswith("subteam^")
            return label or ("@group" if is_group else f"@{rest}")
        # Slack labels a pasted address with a shortened copy of it.
        if not label or label == target or _is_shortened(label, target):
            return target.removeprefix("mailto:")
        # It also links whatever looks like a host, file names such as setup.py included.
        return label if label == _SCHEME.sub("", target) else f"{label} ({target})"

    return unescape(_REFERENCE.sub(spell_out, text))


def _is_shortened(label: str, target: str) -> bool:
    start = _SCHEME.sub("", label).removeprefix("www.").partition("…")[0]
    address = _SCHEME.sub("", target).removeprefix("www.")
    return "/" in start and address.startswith(start)
