"""Which pull requests a question means. "My" is the asker's, and nobody else's stands in."""

import re
from collections.abc import Callable
from functools import partial

from django.utils import timezone

from integrations.chat import link, plain
from integrations.github import Pull
from integrations.tracker import TICKET_KEY
from routing import dates
from routing.conversations.links import console_url
from routing.handlers.answer.asked import MINE, Asked
from routing.handlers.codebase import pulls, terms
from routing.models import Person, Repo

BARE_NUMBER = re.compile(
    r"(?<![\w./-])(\d{1,6})(?![\w/-]|\.\d| (?:hour|day|week|month|pr|pull))", re.I
)
SEVERAL = r"prs|pull requests"
RED = r"red|fail\w*|broken"


def on_github(asked: Asked, part: Callable[[Asked, Repo], str]) -> str:
    hosted = [repo for repo in asked.repos if repo.github]
    return asked.in_each_repo(partial(part, asked), hosted)


def narrowed(found: list[Pull], text: str, person: Person | None) -> tuple[list[Pull], str]:
    """The pull requests that fit, and the words for what they have in common."""
    words = []
    if person:
        login = person.github_login.lower()
        theirs = re.search(
            r"(?i)(?:\bmy|['’]s) (?:\w+ )?(?:prs?|pull)|\b(?:by|from) (?!me\b)", text
        )
        if re.search(r"(?i)\b(?:review|approv|wait|need)", text) and not theirs:
            found = [pull for pull in found if login in map(str.lower, pull.reviewers)]
            words.append(f"waiting for a review from {plain(person.github_login)}")
        else:
            found = [pull for pull in found if pull.author.lower() == login]
            words.append(f"by {plain(person.github_login)}")
    if key := TICKET_KEY.search(text):
        found = [pull for pull in found if pulls.is_for(pull, key[0])]
        words.append(f"for {plain(key[0].upper())}")
    if re.search(r"(?i)\bdrafts?\b", text):
        wanted = not re.search(r"(?i)\b(?:not|non|no)\W(?:a )?draft", text)
        found = [pull for pull in found if pull.draft == wanted]
        words.append("in draft" if wanted else "not in draft")
    return found, " ".join(words)


def described(asked: Asked, repo: Repo, known: str) -> Pull | None:
    """The one that "the rate limit PR" means, by its title or branch. An open one comes first."""
    if not asked.says(r"the (?:\S+ ){1,5}(?:pr|pull request|branch)"):
        return None
    if not (words := asked.unused(known)):
        return None
    for state in "open", "all":
        every = pulls.read_all(repo, state)
        if found := [one for one in every if terms.are_in(words, f"{one.title} {one.head}")]:
            return None if found[1:] else found[0]
    return None


def number_in(text: str, repo: Repo) -> int | None:
    bare = BARE_NUMBER.search(text)
    is_date = dates.past_period(text, now=timezone.now())
    return pulls.number_in(text, repo) or (int(bare[1]) if bare and not is_date else None)


def person_in(asked: Asked, text: str) -> Person | None:
    """In "what did Bo say on my PR?", the pull request is the asker's."""
    if re.search(r"(?i)\bmy (?:pr|pull)", text):
        return asked.context.author
    return asked.person_in(text) or (asked.context.author if MINE.search(text) else None)


def no_login(asked: Asked, person: Person) -> str:
    page = link("Your connections", console_url(asked.context.workspace, "me/"))
    if person == asked.context.author:
        return f"I don't know your GitHub login. Give it under {page}."
    return f"I don't know {plain(person.name)}'s GitHub login. They can give it under {page}."
