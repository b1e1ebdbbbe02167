"""Questions about pull requests and CI. "My" means the asker's, and nobody else's stands in."""

import re
from collections.abc import Callable
from functools import partial

from django.utils import timezone

from integrations.chat import code, link, plain
from integrations.errors import NotFound
from integrations.github import Pull
from integrations.tracker import TICKET_KEY
from routing import dates
from routing.conversations.links import console_url
from routing.handlers.answer import scope, status
from routing.handlers.answer.asked import MINE, Asked, joined, not_narrowed
from routing.handlers.codebase import ci, pulls, terms
from routing.handlers.codebase.view import View, github_of
from routing.models import Person, Repo

MAX_PULLS_EXPLAINED = 3
BARE_NUMBER = re.compile(
    r"(?<![\w./-])(\d{1,6})(?![\w/-]|\.\d| (?:hour|day|week|month|pr|pull))", re.I
)
RUN_LINK = re.compile(r"/actions/runs/(\d{1,18})")
BRANCH_LIKE = re.compile(
    r"\b(?:on|for|of|is) `?([\w.-]+/[\w./-]*\w)|\bon (?:the )?`?([\w./-]+)`? branch"
)
PULL_WORDS = (
    r"prs?|pulls?|requests?|open\w*|merg\w+|closed|drafts?|review\w*|new|outstanding|approv\w+"
    r"|whose|author\w*|attention"
)
CI_WORDS = (
    r"ci|builds?|tests?|checks?|pipelines?|jobs?|workflows?|github|actions|branch|main|master|trunk"
    r"|logs?|errors?|healthy|stable|flak\w+|real|ship|deploy|merge|safe"
)


def about_ci(asked: Asked) -> str:
    judgement = ""
    if asked.says(r"flak\w+"):
        judgement = "I can't judge whether that is flaky without Claude. This is what CI says."
    return joined([judgement, _on_github(asked, _ci)])


def about_pulls(asked: Asked) -> str:
    return _on_github(asked, _ci if asked.says(r"(?:ci|why).*(?:fail\w*|red)") else _pulls)


def _on_github(asked: Asked, part: Callable[[Asked, Repo], str]) -> str:
    hosted = [repo for repo in asked.repos if repo.github]
    return asked.in_each_repo(partial(part, asked), hosted)


def _ci(asked: Asked, repo: Repo) -> str:
    client = github_of(repo)
    for text in asked.texts:
        if run := RUN_LINK.search(text):
            return ci.checks(repo, client.run(repo.github, int(run[1])).sha, of=code(repo.name))
        if number := _number_in(text, repo):
            return ci.pull_checks(repo, _pull(repo, number))
        view = View.best_available(repo)
        if named := scope.revisions_named(text, view):
            return _on_branch(view, named[0])
        if unknown := BRANCH_LIKE.search(text):
            return f"{code(repo.name)} has no branch {code(unknown[1] or unknown[2])}."
        person = _person(asked, text)
        if person and not person.github_login:
            return _no_login(asked, person)
        if person or TICKET_KEY.search(text):
            found, words = _narrowed(ci.read_pulls(repo, "open"), text, person)
            parts = [ci.pull_checks(repo, pull) for pull in found[:MAX_PULLS_EXPLAINED]]
            rest = found[MAX_PULLS_EXPLAINED:]
            more = ci.listing(repo, rest, f"other open pull requests {words}") if rest else ""
            return joined([*parts, more]) or ci.listing(repo, [], f"open pull requests {words}")
    if asked.says(r"prs?|pull requests?|(?:this|that|the) branch"):
        number = pulls.number_in_thread(asked.context, repo)
        if number is None:
            return "Which pull request or branch do you mean? Ask again with its number or name."
        return ci.pull_checks(repo, _pull(repo, number))
    unused = [*asked.unused(CI_WORDS, view.mirror.default_branch)]
    unused += [asked.period.words] if asked.period else []
    return joined([not_narrowed(unused), _on_branch(view, view.mirror.default_branch)])


def _on_branch(view: View, name: str) -> str:
    place = f"{code(name)} of {code(view.repo.name)}"
    return joined([ci.checks(view.repo, view.at(name).snapshot.id, of=place), view.warning])


def _pulls(asked: Asked, repo: Repo) -> str:
    github_of(repo)
    text = asked.text
    number = asked.detail(lambda text: _number_in(text, repo))
    if not number and asked.says(r"(?:this|that|the) (?:pr|pull request)(?! for)"):
        number = pulls.number_in_thread(asked.context, repo)
    if number:
        return ci.pull_status(repo, _pull(repo, number))
    person = _person(asked, text)
    if person and not person.github_login:
        return _no_login(asked, person)
    named = re.search(r"\b(?:merged?|closed)\b", text.lower().replace("to merge", ""))
    state = "open" if not named else "closed" if named[0] == "closed" else "merged"
    found, words = _narrowed(ci.read_pulls(repo, state), text, person)
    unused = asked.unused(PULL_WORDS, person.name if person else "")
    if asked.period and state == "merged":
        found = [pull for pull in found if status.is_within(asked.period, pull.merged_at)]
        words += f" {asked.period.words}"
    elif asked.period:
        unused.append(asked.period.words)
    titled = [
        pull for pull in found if all(terms.stem(w.lower()) in pull.title.lower() for w in unused)
    ]
    if unused and titled:
        found, words, unused = titled, f"{words} about {plain(' '.join(unused))}", []
    caveat = not_narrowed(unused)
    return joined([caveat, ci.listing(repo, found, f"{state} pull requests {words.strip()}")])


def _narrowed(found: list[Pull], text: str, person: Person | None) -> tuple[list[Pull], str]:
    """The pull requests that fit, and the words for what they have in common."""
    words = []
    if person:
        login = person.github_login.lower()
        theirs = re.search(
            r"(?i)(?:\bmy|['’]s) (?:\w+ )?(?:prs?|pull)|\b(?:by|from) (?!me\b)", text
        )
        if re.search(r"(?i)\b(?:review|approv|wait)", text) and not theirs:
            found = [pull for pull in found if login in map(str.lower, pull.reviewers)]
            words.append(f"waiting for a review from {plain(person.github_login)}")
        else:
            found = [pull for pull in found if pull.author.lower() == login]
            words.append(f"by {plain(person.github_login)}")
    if key := TICKET_KEY.search(text):
        naming = re.compile(rf"\b{re.escape(key[0])}\b", re.IGNORECASE)
        found = [pull for pull in found if naming.search(f"{pull.title} {pull.head} {pull.body}")]
        words.append(f"for {plain(key[0].upper())}")
    if re.search(r"(?i)\bdrafts?\b", text):
        wanted = not re.search(r"(?i)\b(?:not|non|no)\W(?:a )?draft", text)
        found = [pull for pull in found if pull.draft == wanted]
        words.append("in draft" if wanted else "not in draft")
    return found, " ".join(words)


def _number_in(text: str, repo: Repo) -> int | None:
    bare = BARE_NUMBER.search(text)
    is_date = dates.past_period(text, now=timezone.now())
    return pulls.number_in(text, repo) or (int(bare[1]) if bare and not is_date else None)


def _pull(repo: Repo, number: int) -> Pull:
    try:
        return github_of(repo).pull(repo.github, number)
    except NotFound:
        raise NotFound(f"It has no pull request {number}, or the token cannot see it.") from None


def _person(asked: Asked, text: str) -> Person | None:
    return asked.person_in(text) or (asked.context.author if MINE.search(text) else None)


def _no_login(asked: Asked, person: Person) -> str:
    page = link("Your connections", console_url(asked.context.workspace, "me/"))
    if person == asked.context.author:
        return f"I don't know your GitHub login. Give it under {page}, or name the pull request."
    return f"I don't know {plain(person.name)}'s GitHub login. They can give it under {page}."
