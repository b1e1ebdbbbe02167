"""Questions about pull requests and CI. "My" means the asker's, and nobody else's stands in."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

from django.utils import timezone

from integrations.chat import code, link, plain
from integrations.github import Pull
from integrations.tracker import TICKET_KEY
from routing import dates
from routing.conversations.links import console_url
from routing.handlers.answer import history, scope, status
from routing.handlers.answer.asked import MINE, Asked, Unanswerable, joined
from routing.handlers.answer.wording import question_in
from routing.handlers.codebase import ci, pulls, terms
from routing.handlers.codebase.view import View, github_of
from routing.models import Person, Repo

MAX_PULLS_EXPLAINED = 3
MAX_COMMITS_CHECKED = 10
BARE_NUMBER = re.compile(
    r"(?<![\w./-])(\d{1,6})(?![\w/-]|\.\d| (?:hour|day|week|month|pr|pull))", re.I
)
RUN_LINK = re.compile(r"/actions/runs/(\d{1,18})")
BRANCH_LIKE = re.compile(
    r"\b(?:on|for|of|is) `?([\w.-]+/[\w./-]*\w)"
    r"|\bon (?:the )?`?(?!(?:my|this|that|the|our|default) )([\w./-]+)`? branch"
)
ONE_OF_THEIRS = re.compile(r"(?:\bmy|['’]s) (?:pr|pull request)\b", re.IGNORECASE)
SEVERAL = r"prs|pull requests"
THEIR_OWN = r"(?:my|\w+'s) (?:\w+ )?(?:prs?|pull requests?)"
REVIEWED = r"(?:un)?(?:reviewed|approved)"
RED = r"red|fail\w*|broken"
COMMENTS = r"comment\w*|feedback|say|said|says|think|thinks|asked for|requested"
PULL_WORDS = (
    r"prs?|pulls?|requests?|open\w*|merg\w+|closed|drafts?|review\w*|new|outstanding|approv\w+"
    r"|whose|author\w*|attention|comment\w*|feedback|said|says|github|queue|land\w*|assigned"
    r"|un(?:review|approv)ed|nobody|oldest|ci|checks?|mergeable"
)
RESOLVING = r"(?:fix|clos|resolv|solv|implement|address|link)\w*"
CI_WORDS = (
    r"ci|builds?|tests?|checks?|pipelines?|jobs?|workflows?|github|actions|branch|main|master|trunk"
    r"|logs?|errors?|healthy|stable|flak\w+|real|ship|deploy|merge|safe|default|commit"
    r"|results?|suite|runner|build\w+|dead|busted|clean|alright|today|back|normal|fixed|stuck|long|since"
)


def about_ci(asked: Asked) -> str:
    judgement = ""
    if asked.says(r"flak\w+"):
        judgement = "I can't judge whether that is flaky without Claude. This is what CI says."
    is_list = asked.says(SEVERAL) and not _person(asked, asked.text)
    return joined([judgement, _on_github(asked, _pulls if is_list else _ci)])


def about_pulls(asked: Asked) -> str:
    about_checks = asked.says(r"(?:ci|why).*(?:fail\w*|red)") and not asked.says(SEVERAL)
    return _on_github(asked, _ci if about_checks else _pulls)


def merged_and_open(asked: Asked, person: Person | None, since: datetime) -> str:
    """A person's or the whole team's, for a standup. Empty where no repo is on GitHub."""

    def in_repo(asked: Asked, repo: Repo) -> str:
        def theirs(state: str) -> list[Pull]:
            found = ci.read_pulls(repo, state)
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
        return f"Pull requests are left out. {_no_login(asked, person)}"
    login = person.github_login.lower() if person else ""
    return _on_github(asked, in_repo)


def _on_github(asked: Asked, part: Callable[[Asked, Repo], str]) -> str:
    hosted = [repo for repo in asked.repos if repo.github]
    return asked.in_each_repo(partial(part, asked), hosted)


def _ci(asked: Asked, repo: Repo) -> str:
    client = github_of(repo)
    for text in asked.texts:
        if run := RUN_LINK.search(text):
            return ci.checks(repo, client.run(repo.github, int(run[1])).sha, of=code(repo.name))
        if number := _number_in(text, repo):
            return ci.pull_checks(repo, ci.read_pull(repo, number))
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
        return ci.pull_checks(repo, ci.read_pull(repo, number))
    answer = _on_branch(view, view.mirror.default_branch)
    # The results answer for each job or test that they name.
    unused = [word for word in asked.unused(CI_WORDS) if not terms.are_in([word], answer)]
    if asked.period and not asked.says("today|this morning"):
        unused.append(asked.period.words)
    about_its_past = re.findall(r"(?i)\b(?:who|when|how long|since)\b", question_in(asked.text))
    if not asked.says(f"{RED}|br(?:oke|eak)\\w*|pass\\w*|green"):
        unused += about_its_past  # Of CI's past, only where it turned red is known.
    if unused:
        raise Unanswerable(unused, "the latest CI results", "is CI green?")
    return joined([_broken_since(view) if about_its_past else "", answer])


def _broken_since(view: View) -> str:
    repo, commits = view.repo, view.snapshot.log(limit=MAX_COMMITS_CHECKED)
    for at, commit in enumerate(commits):
        verdict = ci.verdict_on(repo, commit.id)
        if at == 0 and verdict != "failing":
            return ""
        if verdict == "passed":
            heading = f"CI last passed at {view.cite_commit(commit.id)}. These commits came after:"
            return "\n".join([heading, *history.lines(repo, commits[:at])])
    return f"I can't tell when CI broke: I see no pass in the last {len(commits)} commits."


def _on_branch(view: View, name: str) -> str:
    place = f"{code(name)} of {code(view.repo.name)}"
    return joined([ci.checks(view.repo, view.at(name).snapshot.id, of=place), view.warning])


def _pulls(asked: Asked, repo: Repo) -> str:
    github_of(repo)
    text = asked.text
    number = asked.detail(lambda text: _number_in(text, repo))
    if not number and asked.says(r"(?:this|that|the) (?:pr|pull request)(?! for)"):
        number = pulls.number_in_thread(asked.context, repo)
    status_of = partial(ci.pull_status, repo, with_comments=asked.says(COMMENTS))
    if number:
        return status_of(ci.read_pull(repo, number))
    person = _person(asked, text)
    if person and not person.github_login:
        return _no_login(asked, person)
    if person and ONE_OF_THEIRS.search(text):
        # "Is my PR merged?" is about the one at hand, whatever its state.
        found, _ = _narrowed(ci.read_pulls(repo, "open"), text, person)
        found = found or _narrowed(ci.read_pulls(repo, "merged"), text, person)[0][:1]
        if len(found) == 1:
            return status_of(found[0])
    named = re.search(r"\b(?:merged?|closed)\b", text.lower().replace("to merge", ""))
    state = "open" if not named else "closed" if named[0] == "closed" else "merged"
    known = PULL_WORDS
    if TICKET_KEY.search(text):  # A ticket's pull request is still its own once it is merged.
        state, known = state if asked.says("open") else "all", f"{known}|{RESOLVING}"
    # In "which PRs has Bo reviewed?", Bo is not their author.
    is_reviewer = asked.says(REVIEWED) and not asked.says(THEIR_OWN)
    found, words = _narrowed(ci.read_pulls(repo, state), text, None if is_reviewer else person)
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


def _narrowed(found: list[Pull], text: str, person: Person | None) -> tuple[list[Pull], str]:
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


def _number_in(text: str, repo: Repo) -> int | None:
    bare = BARE_NUMBER.search(text)
    is_date = dates.past_period(text, now=timezone.now())
    return pulls.number_in(text, repo) or (int(bare[1]) if bare and not is_date else None)


def _person(asked: Asked, text: str) -> Person | None:
    """In "what did Bo say on my PR?", the pull request is the asker's."""
    if re.search(r"(?i)\bmy (?:pr|pull)", text):
        return asked.context.author
    return asked.person_in(text) or (asked.context.author if MINE.search(text) else None)


def _no_login(asked: Asked, person: Person) -> str:
    page = link("Your connections", console_url(asked.context.workspace, "me/"))
    if person == asked.context.author:
        return f"I don't know your GitHub login. Give it under {page}."
    return f"I don't know {plain(person.name)}'s GitHub login. They can give it under {page}."
