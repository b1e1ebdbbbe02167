"""Pull requests: finding one in a request, and reading it without its secrets."""

import re
from contextlib import suppress

from integrations.errors import Permanent
from integrations.git import secrecy
from integrations.github import ChangedFile, Pull
from routing.handlers.context import HandlerContext
from routing.models import Repo

NAMED = r"(?:\b(?:prs?|pull[ -]requests?)\b[ :#-]{0,3}(?:number |no\. ?)?|(?<![\w&])#)(\d{1,9})\b"
LINKED = r"https?://[^\s/]+/([\w.-]+/[\w.-]+)/pull/(\d{1,9})\b"
# A patch can show the middle of a key without the line that says what it is.
KEY_MATERIAL = re.compile(r"(?:^[-+ ][A-Za-z0-9+/]{60,76}\r?\n){2}", re.MULTILINE)


def number_in(text: str, repo: Repo) -> int | None:
    if linked := re.search(LINKED, text):
        if linked[1].casefold() != repo.github.casefold():
            raise Permanent(f"That pull request is not in the repo {repo.name}.")
        return int(linked[2])
    named = re.search(NAMED, text, re.IGNORECASE)
    return int(named[1]) if named else None


def is_for(pull: Pull, ticket: str) -> bool:
    text = f"{pull.title} {pull.head} {pull.body}"
    return bool(re.search(rf"\b{re.escape(ticket)}\b", text, re.IGNORECASE))


def number_in_thread(context: HandlerContext, repo: Repo) -> int | None:
    """The pull request that the thread spoke of last. A list of several points at none."""
    for turn in reversed(context.turns):
        if len(set(re.findall(r"/pull/(\d+)", turn.full_text))) > 1:
            return None
        with suppress(Permanent):
            if number := number_in(turn.full_text, repo):
                return number
    return None


def patch_of(file: ChangedFile) -> str:
    patch = file.patch
    if (
        secrecy.is_secret(file.path)
        or secrecy.holds_private_key(patch)
        or KEY_MATERIAL.search(patch)
    ):
        return "Not shown: this file may hold secrets."
    return secrecy.mask(patch, file.path) or "Not shown: binary or too large."


def without_secrets(log: str) -> str:
    return "Not shown: it holds a key." if secrecy.holds_private_key(log) else secrecy.mask(log)
