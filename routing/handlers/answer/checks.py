"""What CI says of a branch, a pull request or a run, and since when it has been red."""

import re

from integrations.chat import code
from integrations.tracker import TICKET_KEY
from routing.handlers.answer import history, pull_scope, scope
from routing.handlers.answer.asked import Asked, Unanswerable, joined
from routing.handlers.answer.pull_scope import RED
from routing.handlers.answer.wording import question_in
from routing.handlers.codebase import ci, pulls, terms
from routing.handlers.codebase.view import View, github_of
from routing.models import Repo

MAX_PULLS_EXPLAINED = 3
MAX_COMMITS_CHECKED = 10
RUN_LINK = re.compile(r"/actions/runs/(\d{1,18})")
BRANCH_LIKE = re.compile(
    r"\b(?:on|for|of|is) `?([\w.-]+/[\w./-]*\w)"
    r"|\bon (?:the )?`?(?!(?:my|this|that|the|our|default) )([\w./-]+)`? branch"
)
CI_WORDS = (
    r"ci|builds?|tests?|checks?|pipelines?|jobs?|workflows?|github|actions|branch|main|master|trunk"
    r"|logs?|errors?|healthy|stable|flak\w+|real|ship|deploy|merge|safe|default|commit"
    r"|results?|suite|runner|build\w+|dead|busted|clean|alright|today|back|normal|fixed|stuck|long|since"
)


def in_repo(asked: Asked, repo: Repo) -> str:
    client = github_of(repo)
    for text in asked.texts:
        if run := RUN_LINK.search(text):
            return ci.checks(repo, client.run(repo.github, int(run[1])).sha, of=code(repo.name))
        if number := pull_scope.number_in(text, repo):
            return ci.pull_checks(repo, pulls.read(repo, number))
        view = View.best_available(repo)
        if named := scope.revisions_named(text, view):
            return _on_branch(view, named[0])
        if unknown := BRANCH_LIKE.search(text):
            return f"{code(repo.name)} has no branch {code(unknown[1] or unknown[2])}."
        person = pull_scope.person_in(asked, text)
        if person and not person.github_login:
            return pull_scope.no_login(asked, person)
        if person or TICKET_KEY.search(text):
            found, words = pull_scope.narrowed(pulls.read_all(repo, "open"), text, person)
            parts = [ci.pull_checks(repo, pull) for pull in found[:MAX_PULLS_EXPLAINED]]
            rest = found[MAX_PULLS_EXPLAINED:]
            more = ci.listing(repo, rest, f"other open pull requests {words}") if rest else ""
            return joined([*parts, more]) or ci.listing(repo, [], f"open pull requests {words}")
    if pull := pull_scope.described(asked, repo, f"{CI_WORDS}|pr|pull|request"):
        return ci.pull_checks(repo, pull)
    if asked.says(r"prs?|pull requests?|(?:this|that|the) branch"):
        number = pulls.number_in_thread(asked.context, repo)
        if number is None:
            return "Which pull request or branch do you mean? Ask again with its number or name."
        return ci.pull_checks(repo, pulls.read(repo, number))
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
