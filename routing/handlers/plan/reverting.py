"""Reverting a pull request or a commit. Git works out the change, so no model is needed."""

import re

from integrations.chat import code, plain
from integrations.errors import Permanent
from integrations.git import WorkTree
from routing.approvals import Proposal
from routing.handlers.codebase import pulls
from routing.handlers.codebase.prose import Prose
from routing.handlers.codebase.view import View, github_of
from routing.handlers.plan import origin, planning
from routing.handlers.plan.origin import Origin
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan, Plan

ASKING = re.compile(
    r"\b(?:revert|back out|undo) (?:the |all of )?(?:(?:commit )?`?(?P<commit>[0-9a-f]{7,40})\b"
    r"|(?P<latest>last|latest|most recent) commit"
    r"(?: (?:on|in) (?P<place>[\w./-]*\w))?(?: please| pls)?\W*$"
    r"|(?P<pull>(?:pr|pull request)? ?#?\d{1,6}\b(?!['’.]\w)|https?://\S+/pull/\d+\S*))",
    re.IGNORECASE,
)
# With these words more or less is wanted than the whole revert, which takes a plan.
QUALIFIED = re.compile(r"\b(?:and|but|except|only|then|keep\w*|part\w*|also|plus|without)\b", re.I)


def is_asked(task: Task) -> bool:
    asked = ASKING.search(task.request)
    if not asked or QUALIFIED.search(task.request) or task.changes_asked:
        return False
    # Where Relay has pushed for this thread, the last commit is likely its own, which takes a plan.
    return not (asked["latest"] and task.own_branch)


def propose(task: Task) -> Proposal:
    asked = ASKING.search(task.request)
    assert asked
    try:
        view = View.fresh(task.repo)
        named = origin.base_named(task, view)
        if asked["place"] not in (None, named, task.repo.name):
            raise Permanent(f"There is no branch {asked['place']}. Name the commit.")
        if not asked["pull"]:
            tip = f"refs/heads/{named or view.mirror.default_branch}"
            after = view.at(asked["commit"] or tip).snapshot.id
            before, base, what = f"{after}^", "", f"commit {after[:7]}"
        else:
            number = pulls.number_in(asked["pull"], task.repo) or int(asked["pull"])
            (before, after, base), what = _merged_by(view, number), f"PR {number}"
        base = named or base or view.mirror.default_branch
        if not view.mirror.branch_holds(base, after):
            raise Permanent(f"It is not on the branch {base}.")
        start = Origin(view.at(f"refs/heads/{base}"), base)
        old, new = view.at(before).snapshot, view.at(after).snapshot
        tree = WorkTree(start.view.snapshot)
        tree.revert(old, new)
        if not tree.changed():
            raise Permanent("It has been undone already.")
    except Permanent as error:
        raise CannotPlan(f"I can't revert that. {plain(str(error))}") from None
    plan = Plan(
        obstacle="",
        title=f"Revert {what}",
        goal=f"Undo {what}: {plain(new.log(limit=1)[0].subject)}",
        steps=(f"Reverse the changes from {code(old.id[:7])} to {code(new.id[:7])} with git.",),
        files=tuple(tree.changed()),
        risks=("Later work may depend on it, and what it did to stored data is not undone.",),
        checks="By the repo's check command, if it has one.",
    )
    return planning.proposal(task, start, plan, prose=Prose(), reverts=(old.id, new.id))


def _merged_by(view: View, number: int) -> tuple[str, str, str]:
    """The commits just before and after the merge, and the branch that it went into."""
    repo = view.repo
    client = github_of(repo)
    pull = client.pull(repo.github, number)
    if pull.state != "merged":
        raise Permanent(f"PR {number} has not been merged.")
    if not (commit := client.merge_commit(repo.github, number)):
        raise Permanent(f"GitHub does not say which commit merged PR {number}. Name the commit.")
    after = view.at(commit).snapshot
    subjects = client.commit_subjects(repo.github, number)
    # A merge by rebase leaves all of its commits, where the other kinds leave one.
    landed = [commit.subject for commit in reversed(after.log(limit=len(subjects)))]
    is_rebased = landed == subjects and not view.mirror.find(f"{after.id}^2")
    return f"{after.id}~{len(subjects) if is_rebased else 1}", after.id, pull.base
