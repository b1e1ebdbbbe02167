"""Questions about pull requests: one in full, or a list narrowed by all that is asked."""

import re
from datetime import datetime
from functools import partial

from integrations.chat import plain
from integrations.github import Pull
from integrations.tracker import TICKET_KEY
from routing import dates
from routing.handlers.answer import checks, pull_scope, status
from routing.handlers.answer.asked import Asked, Unanswerable, joined
from routing.handlers.answer.pull_scope import RED, SEVERAL
from routing.handlers.codebase import ci, pulls, terms
from routing.handlers.codebase.view import github_of
from routing.models import Person, Repo

THEIR_OWN = r"(?:my|\w+'s) (?:\w+ )?(?:prs?|pull requests?)"
REVIEWED = r"(?:un)?(?:reviewed|approved)"
COMMENTS = r"comment\w*|feedback|say|said|says|think|thinks|asked for|requested"
CHANGES = r"diff|what(?:'s| \S+){0,5} (?:change[sd]?|do|touch(?:es)?)"
PULL_WORDS = (
    r"prs?|pulls?|requests?|open\w*|merg\w+|closed|drafts?|review\w*|new|outstanding|approv\w+"
    r"|whose|author\w*|attention|comment\w*|feedback|said|says|github|queue|land\w*|assigned"
    r"|un(?:review|approv)ed|nobody|oldest|ci|checks?|mergeable"
)
RESOLVING = r"(?:fix|clos|resolv|solv|implement|address|link)\w*"


def about_ci(asked: Asked) -> str:
    judgement = ""
    if asked.says(r"flak\w+"):
        judgement = "I can't judge whether that is flaky without Claude. This is what CI says."
    is_list = asked.says(SEVERAL) and not pull_scope.person_in(asked, asked.text)
    return joined([judgement, pull_scope.on_github(asked, _pulls if is_list else checks.in_repo)])


def about_pulls(asked: Asked) -> str:
    about_checks = asked.says(r"(?:ci|why).*(?:fail\w*|red)") and not asked.says(SEVERAL)
    return pull_scope.on_github(asked, checks.in_repo if about_checks else _pulls)


def merged_and_open(asked: Asked, person: Person | None, since: datetime) -> str:
    """A person's or the whole team's, for a standup. Empty where no repo is on GitHub."""

    def in_repo(asked: Asked, repo: Repo) -> str:
        def theirs(state: str) -> list[Pull]:
            found = pulls.read_all(repo, state)
            return [pull for pull in found if not login or pull.author.lower() == login]

        merged = [pull for pull in theirs("merged") if pull.merged_at and pull.merged_at >= since]
        sections = {
            f"pull requests merged since {dates.written(since.date())}": merged,
            "open pull requests": theirs("open"),
        }
        return joined(ci.listing(repo, found, words) for words, found in sections.items() if found)

    if not asked.context.workspace.repos.exclude(github="").exists():
        return ""
    if person and not person.github_login:
        return f"Pull requests are left out. {pull_scope.no_login(asked, person)}"
    login = person.github_login.lower() if person else ""
    return pull_scope.on_github(asked, in_repo)


def _pulls(asked: Asked, repo: Repo) -> str:
    github_of(repo)
    text = asked.text
    number = asked.detail(lambda text: pull_scope.number_in(text, repo))
    if not number and asked.says(r"(?:this|that|the) (?:pr|pull request)(?! for)"):
        number = pulls.number_in_thread(asked.context, repo)
    status_of = partial(
        ci.pull_status, repo, with_comments=asked.says(COMMENTS), with_diff=asked.says(CHANGES)
    )
    if number:
        return status_of(pulls.read(repo, number))
    if pull := pull_scope.described(asked, repo, f"{PULL_WORDS}|branch"):
        return status_of(pull)
    person = pull_scope.person_in(asked, text)
    if person and not person.github_login:
        return pull_scope.no_login(asked, person)
    if person and pulls.SOMEONES.search(text):
        # "Is my PR merged?" is about the one at hand, whatever its state.
        found, _ = pull_scope.narrowed(pulls.read_all(repo, "open"), text, person)
        found = found or pull_scope.narrowed(pulls.read_all(repo, "merged"), text, person)[0][:1]
        if len(found) == 1:
            return status_of(found[0])
    named = re.search(r"\b(?:merged?|closed)\b", text.lower().replace("to merge", ""))
    state = "open" if not named else "closed" if named[0] == "closed" else "merged"
    known = PULL_WORDS
    if TICKET_KEY.search(text):  # A ticket's pull request is still its own once it is merged.
        state, known = state if asked.says("open") else "all", f"{known}|{RESOLVING}"
    # In "which PRs has Bo reviewed?", Bo is not their author.
    is_reviewer = asked.says(REVIEWED) and not asked.says(THEIR_OWN)
    found, words = pull_scope.narrowed(
        pulls.read_all(repo, state), text, None if is_reviewer else person
    )
    unused = asked.unused(known, person.name if person else "")
    label = "" if state == "all" else state
    if asked.period and state == "merged":
        found = [pull for pull in found if status.is_within(asked.period, pull.merged_at)]
        words += f" {asked.period.words}"
    elif asked.period:
        unused.append(asked.period.words)
    if unused:
        found = [pull for pull in found if terms.are_in(unused, pull.title)]
        words += f" about {plain(' '.join(unused))}"
        if not found:
            source = f"the titles of {label or 'the'} pull requests"
            raise Unanswerable(unused, source, "which PRs are waiting on my review?")
    if asked.says("oldest") and found:
        found, label = [min(found, key=lambda pull: pull.number)], f"oldest of the {label}".strip()
    words = f"{label} pull requests {words.strip()}".strip()
    if asked.says(REVIEWED):
        return _by_reviews(asked, repo, found, words, person if is_reviewer else None)
    return _by_checks(asked, repo, found, words)


def _by_reviews(asked: Asked, repo: Repo, found: list[Pull], words: str, by: Person | None) -> str:
    """The listing, narrowed to those that are, or are not, reviewed or approved."""
    done = "approved" if asked.says("(?:un)?approved") else "reviewed"
    wanted = not asked.says(r"not|\w+n'?t|no ?one|nobody|un(?:review|approv)ed|to be")

    def is_done(pull: Pull) -> bool:
        return any(
            done in ("reviewed", verdict) and (not by or login.lower() == by.github_login.lower())
            for login, verdict in ci.reviews_of(repo, pull).items()
        )

    who = plain(by.github_login) if by else "someone" if wanted else "nobody"
    words += f" that {who} has {'not ' if by and not wanted else ''}{done}"
    fitting = [pull for pull in found[: ci.MAX_PULLS] if is_done(pull) == wanted]
    return joined([_by_checks(asked, repo, fitting, words), _cut(found)])


def _cut(found: list[Pull]) -> str:
    return f"I checked only the latest {ci.MAX_PULLS}." if found[ci.MAX_PULLS :] else ""


def _by_checks(asked: Asked, repo: Repo, found: list[Pull], words: str) -> str:
    """The listing, narrowed to those that are red or green if the question asks for that."""
    ready = asked.says("ready to merge|mergeable")
    if not (ready or asked.says(f"{RED}|green|passing")):
        return ci.listing(repo, found, words)
    wanted = "failing" if asked.says(RED) else "passed"
    fitting = [one for one in found[: ci.MAX_PULLS] if ci.verdict_on(repo, one.head_sha) == wanted]
    words += " whose CI is failing" if wanted == "failing" else " whose CI passed"
    if ready:
        fitting = [pull for pull in fitting if not (pull.draft or pull.reviewers)]
        words += " and that wait for no reviewer"
    return joined([ci.listing(repo, fitting, words), _cut(found)])
