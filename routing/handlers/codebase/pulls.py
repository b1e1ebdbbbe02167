"""Pull requests: finding one in a request, and reading it without its secrets."""

import re
from contextlib import suppress

from integrations.errors import NotFound, Permanent
from integrations.git import secrecy
from integrations.github import ChangedFile, Pull
from routing.handlers.codebase.view import github_of
from routing.handlers.context import HandlerContext
from routing.models import Repo

MAX_READ = 200
NAMED = r"(?:\b(?:prs?|pull[ -]requests?)\b[ :#-]{0,3}(?:number |no\. ?)?|(?<![\w&])#)(\d{1,9})\b"
LINKED = r"https?://[^\s/]+/([\w.-]+/[\w.-]+)/pull/(\d{1,9})\b"
# Its groups are a link's repo and number, and else the number alone.
ANY = re.compile(rf"{LINKED}\S*|{NAMED}", re.IGNORECASE)
SOMEONES = re.compile(r"\b(?:my|(?P<name>\w+)['’]s) (?:pr|pull request)\b", re.IGNORECASE)
# A patch can show the middle of a key without the line that says what it is.
KEY_MATERIAL = re.compile(r"(?:^[-+ ][A-Za-z0-9+/]{60,76}\r?\n){2}", re.MULTILINE)


def read_all(repo: Repo, state: str) -> list[Pull]:
    """`state` is open, merged, closed or all. The most recently updated come first."""
    asked = "closed" if state == "merged" else state
    found = github_of(repo).pulls(repo.github, state=asked, limit=MAX_READ)
    return [pull for pull in found if state in (asked, pull.state)]


def read(repo: Repo, number: int) -> Pull:
    try:
        return github_of(repo).pull(repo.github, number)
    except NotFound:
        raise NotFound(f"There is no pull request {number} that the token can see.") from None


def named(context: HandlerContext, repo: Repo, text: str) -> Pull | None:
    """The one that the text gives by its number, its link or its author, as in "Bo's PR"."""
    if number := number_in(text, repo):
        return read(repo, number)
    if not (whose := SOMEONES.search(text)):
        return None
    people = [context.author]
    if name := whose["name"]:
        people = list(context.workspace.people.filter(name__iregex=rf"^{name}( |$)"))
        if not people:  # As in "yesterday's PR".
            return None
    logins = {person.github_login.lower() for person in people} - {""}
    theirs = [pull for pull in read_all(repo, "open") if pull.author.lower() in logins]
    if len(theirs) != 1:
        owner = f"{name}'s" if name else "yours"
        raise Permanent(f"I can't tell which pull request is {owner}. Ask again with its number.")
    return theirs[0]


def open_for(repo: Repo, ticket: str) -> list[Pull]:
    return [pull for pull in read_all(repo, "open") if is_for(pull, ticket)]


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
