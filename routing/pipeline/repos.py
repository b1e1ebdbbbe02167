"""Which repo a request is about. A name that is unknown or fits two is no match."""

import re

from rapidfuzz import fuzz

from integrations.chat import code
from routing.handlers import clarify
from routing.handlers.context import Choice, HandlerContext, Match, Question
from routing.understand.types import Name

NO_REPOS = "That needs a repo, and none is set up yet. An admin can add one in Settings → Repos."


def match(context: HandlerContext, repos: dict[int, Name]) -> Match:
    """`repos` holds the workspace's repos by id."""
    if not repos:
        return Match(question=Question(text=NO_REPOS))
    answered = [pk for pk, repo in repos.items() if repo.name == context.answers.get(clarify.REPO)]
    candidates = answered or _named(context.text, repos)
    hint = context.request.repo
    if not candidates and (not hint or _named(hint, repos)):
        only = next(iter(repos)) if len(repos) == 1 else None
        default = context.thread.repo_id or context.thread.channel.default_repo_id or only
        candidates = [default] if default in repos else []
    if len(candidates) == 1:
        return Match(repo_id=candidates[0], repo=repos[candidates[0]].name)

    def likelihood(pk: int) -> tuple[bool, int, float]:
        name = repos[pk].name
        named = pk in candidates
        return named, len(_words(name)) * named, fuzz.ratio(hint.casefold(), name.casefold())

    names = [repos[pk].name for pk in sorted(repos, key=likelihood, reverse=True)]
    others = f" If not, pick another: {', '.join(map(code, names[1:]))}." if names[1:] else ""
    return Match(
        question=Question(
            text=f"Which repo is this about? Is it {code(names[0])}?{others}",
            about=clarify.REPO,
            choices=tuple(Choice(label=name, value=name) for name in names),
            free_text=False,
            yes_is_first=True,
        )
    )


def _named(text: str, repos: dict[int, Name]) -> list[int]:
    """The repos that the text names outright, or whose every word it holds."""
    text = text.casefold()
    words = set(_words(text))
    spellings = [
        (name.casefold(), pk) for pk, repo in repos.items() for name in (repo.name, *repo.aliases)
    ]
    named = set()
    # Longest first, and each is blanked once found, so "api gateway" does not name "api" too.
    for spelling, pk in sorted(spellings, key=lambda pair: -len(pair[0])):
        parts = _words(spelling)
        if not parts or not words.issuperset(parts):
            continue
        pattern = rf"(?<![\w-]){'[-_./ ]'.join(map(re.escape, parts))}(?![\w-])"
        text, count = re.subn(pattern, " ", text)
        if count or (len(parts) > 1 and set(_words(text)).issuperset(parts)):
            named.add(pk)
    return sorted(named)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
