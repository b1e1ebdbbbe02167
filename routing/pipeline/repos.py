"""Which repo a request is about. A name that is unknown or fits two is no match."""

import re

from rapidfuzz import fuzz

from integrations.chat import code
from routing.handlers import clarify
from routing.handlers.context import Choice, HandlerContext, Match, Question
from routing.models import Repo
from routing.understand.types import Name

NO_REPOS = "That needs a repo, and none is set up yet. An admin can add one in Settings → Repos."
URL = re.compile(r"(?:https?://|www\.|github\.com/)[^\s<>()|]+", re.IGNORECASE)
# A page of some repo on GitHub, or on a server laid out like it.
REPO_PAGE = re.compile(
    r"github\.com/[\w.-]+/[\w.-]+|//[^/]+/[\w.-]+/[\w.-]+/(?:pull|blob|tree|commit|actions)/"
)
PASTED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
SMALL_WORD = r"(?:the|our|a|an|my|your|their|this|that|in|on|of|for|to|from|and|or|is|with|when)"


def match(context: HandlerContext, repos: dict[int, Name]) -> Match:
    """`repos` holds the workspace's repos by id."""
    if not repos:
        return Match(question=Question(text=NO_REPOS))
    answered = [pk for pk, repo in repos.items() if repo.name == context.answers.get(clarify.REPO)]
    hint = context.request.repo
    candidates = answered or _candidates(context, repos)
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


def _candidates(context: HandlerContext, repos: dict[int, Name]) -> list[int]:
    """Named as a repo, linked or mentioned; else the thread's, the channel's or the only one."""
    hint = context.request.repo
    prose = URL.sub(" ", PASTED.sub(" ", context.text))
    if outright := _named_as_repo(prose, repos):
        return outright
    rows = [repo for repo in context.workspace.repos.all() if repo.pk in repos]
    if linked := _linked(context.text, rows):
        return linked
    if REPO_PAGE.search(context.text):
        return []  # It is someone else's repo, whatever its name.
    if mentioned := _mentioned(prose, repos):
        return mentioned
    if hint and not _mentioned(hint, repos):
        return []
    thread = context.thread
    if thread.repo_id in repos:
        return [thread.repo_id]
    attached = [attachment.text for attachment in context.attachments]
    for text in (*attached, *(turn.full_text for turn in reversed(context.turns))):
        if linked := _linked(text, rows):
            return linked
    if thread.channel.default_repo_id in repos:
        return [thread.channel.default_repo_id]
    return list(repos) if len(repos) == 1 else []


def _linked(text: str, rows: list[Repo]) -> list[int]:
    def is_under(url: str, repo: Repo) -> bool:
        home = re.escape(repo.url.partition("//")[2].removesuffix(".git"))
        homes = filter(None, [home, repo.github and rf"[^/]+/{re.escape(repo.github)}"])
        pattern = r"(?:https?://)?(?:www\.)?{}(?:\.git)?(?![\w-]|\.\w)"
        return any(re.match(pattern.format(home), url, re.IGNORECASE) for home in homes)

    urls = URL.findall(text)
    return [repo.pk for repo in rows if any(is_under(url, repo) for url in urls)]


def _spellings(repos: dict[int, Name]) -> list[tuple[str, list[str], int]]:
    """A pattern for each name where it stands alone, outside any path or host; longest first."""
    names = [(name, pk) for pk, repo in repos.items() for name in (repo.name, *repo.aliases)]
    return [
        (rf"(?<![\w./\\-]){'[-_./ ]'.join(map(re.escape, parts))}(?![\w/\\-]|\.\w)", parts, pk)
        for name, pk in sorted(names, key=lambda pair: -len(pair[0]))
        if (parts := _words(name))
    ]


def _named_as_repo(text: str, repos: dict[int, Name]) -> list[int]:
    named = set()
    for name, _, pk in _spellings(repos):
        # "In web" is the repo; "in web sockets" need not be, and counts as a mention.
        pattern = (
            rf"\bin `?{name}`?(?=\s*(?:$|[^\w\s]|{SMALL_WORD}\b|instead\b))"
            rf"|{name}`? repo(?:sitory)?\b|\brepo(?:sitory)?:? `?{name}(?! \w)"
        )
        text, count = re.subn(pattern, " ", text, flags=re.IGNORECASE)
        named |= {pk} if count else set()
    return sorted(named)


def _mentioned(text: str, repos: dict[int, Name]) -> list[int]:
    """The repos whose name the text holds, or every word of it."""
    named, scattered = set(), set()
    for name, parts, pk in _spellings(repos):
        # Each is blanked once found, so "api gateway" does not mention "api" too.
        for found in re.finditer(name, text, re.IGNORECASE):
            named |= set() if _is_another_thing(found) else {pk}
        text = re.sub(name, " ", text, flags=re.IGNORECASE)
        words = [word.strip(".,:;!?") for word in text.casefold().split()]
        if len(parts) > 1 and set(words).issuperset(parts):
            scattered.add(pk)
    return sorted(named | scattered)


def _is_another_thing(name: re.Match[str]) -> bool:
    """As in "the payments API" and "Stripe's API", where the word before says whose it is."""
    before, after = name.string[: name.start()][-80:], name.string[name.end() :]
    qualified = re.search(rf"(?i:\b(?:the|our|an?|their) (?!{SMALL_WORD} )[\w-]+) $", before)
    owned = re.search(r"\w [A-Z]\w+(?:['’]s)? $", before) and "@" not in before[-20:]
    ends_the_phrase = re.match(rf"\s*(?:$|[^\w\s'’]|{SMALL_WORD}\b|\w+ed\b)", after)
    return bool((qualified or owned) and (name[0].isupper() or ends_the_phrase))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
