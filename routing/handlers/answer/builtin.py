"""Answers that need no model.

Each kind of question has its source. One that cannot use every word of the question raises
Unanswerable. Then another that the question names may stand in, or else the code if it fits.
"""

from contextlib import suppress

from integrations.chat import code, plain
from routing.handlers import help
from routing.handlers.answer import (
    deployed,
    deploys,
    history,
    matches,
    naming,
    outcomes,
    pull_requests,
    standup,
    status,
    tracker,
    wording,
)
from routing.handlers.answer.asked import Asked, Unanswerable, joined
from routing.handlers.codebase import terms
from routing.models import SavedAction
from routing.reports import deployments
from routing.understand.assembly.sentences import CANNOT
from routing.understand.types import QuestionKind
from routing.workspaces.actions.parameters import Parameter

NO_DRAFTS = "I can't summarise or draft without Claude."
NO_SOURCE = (
    "I have no source for that. Without Claude I can only look things up in your repos,"
    " tickets, CI and runs."
)
WHICH_TICKETS = "I can't tell which tickets you mean. Name one, or ask for “my open tickets”."
MAY_NAME_TICKETS = (
    QuestionKind.TICKETS,
    QuestionKind.CODE,
    QuestionKind.GENERAL,
    QuestionKind.HISTORY,
)
# The model takes a question about runs, cards or scheduled work for any of these.
MAY_MEAN_RECORDS = (
    QuestionKind.DEPLOYS,
    QuestionKind.RUNS,
    QuestionKind.APPROVALS,
    QuestionKind.WORKSPACE,
    QuestionKind.GENERAL,
)
REFS = r"branch(?:es)?|tags?|releases?|versions?"
# The words by which a question names a source.
STAND_INS = {
    QuestionKind.PULLS: r"prs?|pull requests?|\d+ (?:\w+ ){0,2}(?:approved|reviewed|merged)",
    QuestionKind.DEPLOYS: r"(?:un)?deploy\w*|prod|production|staging",
    QuestionKind.HISTORY: r"commit\w*|touch\w*|changed|in v\d+|landed|merged",
}
A_CHANGE = r"fix|changes?|features?|patch|commits?|prs?|pull requests?"
BUILDS = r"builds?|tests?|checks?"  # People call both CI and saved actions by these names.
ABILITY_WORDS = (
    r"able|abilit\w+|capab\w+|support\w*|commands?|features?|possible|syntax|bot|ask|tickets?"
    r"|repos|actions?"
)


def answer(asked: Asked) -> str:
    if trace := _trace(asked):
        return matches.about_trace(asked, trace)
    if standup.is_asked(asked):
        return standup.answer(asked)
    kind = kind_of(asked)
    try:
        return _at_once(asked, kind) or _from_repos(asked, kind)
    except Unanswerable as error:
        with suppress(Unanswerable):
            if kind is not QuestionKind.ABILITIES and _actions_meant(asked):
                return outcomes.answer(asked)
        for other, cue in STAND_INS.items():
            with suppress(Unanswerable):
                if other is not kind and kind is not QuestionKind.ABILITIES and asked.says(cue):
                    return _from_repos(asked, other)
        # Where the source knew none of the words, the author was not asking about it.
        was_meant = kind is not QuestionKind.ABILITIES and {*asked.unused("")} - {*error.words}
        return _from_code(asked, error.finding if was_meant else "") or str(error)


def without_fetching(asked: Asked) -> str:
    """The answer, or "" where it may have to wait for a repo's server."""
    with suppress(Unanswerable):
        return "" if _trace(asked) or standup.is_asked(asked) else _at_once(asked, kind_of(asked))
    return ""


def kind_of(asked: Asked) -> QuestionKind:
    """The model's, unless it says tickets and found nothing about tickets in the question."""
    if asked.kind is QuestionKind.TICKETS and tracker.only_says_waiting(asked):
        return QuestionKind.APPROVALS
    if asked.kind in MAY_NAME_TICKETS and tracker.is_about_a_change(asked):
        return QuestionKind.TICKETS
    if asked.kind is QuestionKind.TICKETS and not tracker.is_meant(asked):
        bare_number = QuestionKind.PULLS if asked.says(r"\d{2,6}(?=\W*$)") else asked.kind
        return next((kind for kind, cue in STAND_INS.items() if asked.says(cue)), bare_number)
    return asked.kind


def _at_once(asked: Asked, kind: QuestionKind) -> str:
    if kind in MAY_NAME_TICKETS and (found := tracker.named_tickets(asked)):
        return found
    with suppress(Unanswerable):
        if found := _on_record(asked, kind):
            return found
    match kind:
        case QuestionKind.TICKETS:
            means_some = asked.says(tracker.TICKET_WORDS) or tracker.is_about_a_change(asked)
            return WHICH_TICKETS if asked.points_back or means_some else ""
        case QuestionKind.APPROVALS:
            return _waiting(asked)
        case QuestionKind.RUNS if not _may_mean_ci(asked):
            return outcomes.answer(asked)
        case QuestionKind.ABILITIES:
            return _abilities(asked)
        case QuestionKind.WORKSPACE if not asked.says(REFS):
            return _workspace(asked)
        case QuestionKind.THREAD:
            return joined([NO_DRAFTS, status.done_in_thread(asked.context)])
    return ""


def _on_record(asked: Asked, kind: QuestionKind) -> str:
    """The answer from runs and cards, where what the question names outweighs its kind."""
    is_stray = kind is QuestionKind.TICKETS and not tracker.is_meant(asked)
    if not (kind in MAY_MEAN_RECORDS or is_stray) or asked.says(A_CHANGE):
        return ""
    change = asked.detail(deployed.change_in)
    if change and not naming.VERSION.fullmatch(change):
        return ""
    actions = _actions_meant(asked)
    if asked.says(outcomes.SCHEDULED.cue) and asked.says("pending|waiting") and not actions:
        return joined([status.approvals(asked), outcomes.scheduled(asked.context)])
    if asked.says(f"{outcomes.SCHEDULED.cue}|{outcomes.REJECTED.cue}"):
        return outcomes.answer(asked)
    if asked.says(outcomes.APPROVED.cue) and (actions or not asked.says(r"my|not|\w+n't")):
        return outcomes.answer(asked)
    if kind is QuestionKind.GENERAL or is_stray:
        return outcomes.answer(asked) if actions else ""
    if kind is not QuestionKind.DEPLOYS:
        return ""
    if asked.says("why") and (actions or asked.points_back):
        return outcomes.answer(asked, or_nothing=True)
    # What an environment has, or lacks, is for the deploys to say.
    names = [one.name for one in actions]
    deploying = any(
        deployments.DEPLOYS.search(n) or deployments.ROLLS_BACK.search(n) for n in names
    )
    is_on = change and asked.says("|".join(deployments.USUAL_ENVIRONMENTS))
    if (actions or change) and not (deploying or is_on or asked.says(deploys.NOT_YET_OUT)):
        return outcomes.answer(asked, or_nothing=True)
    return ""


def _actions_meant(asked: Asked) -> list[SavedAction]:
    """Not the action `check` in "can you check what's on staging?"."""
    named = naming.actions(asked).items()
    return [action for action, words in named if not all(map(wording.is_neutral, words))]


def _waiting(asked: Asked) -> str:
    cards = status.approvals(asked)
    if asked.says(r"approv\w+|sign\w*") or asked.is_mine or asked.unused(status.APPROVAL_WORDS):
        return cards
    blockers = tracker.named_tickets(asked) if tracker.relation_in(asked) else ""
    return joined([cards, outcomes.scheduled(asked.context), blockers])


def _releases(asked: Asked) -> str:
    """A release that Relay ran need not have left a tag."""
    with suppress(Unanswerable):
        return outcomes.answer(asked, or_nothing=True) if _actions_meant(asked) else ""
    return ""


def _from_repos(asked: Asked, kind: QuestionKind) -> str:
    match kind:
        case QuestionKind.CI | QuestionKind.RUNS:
            return _builds(asked)
        case QuestionKind.PULLS:
            return pull_requests.about_pulls(asked)
        case QuestionKind.DEPLOYS:
            return deployed.in_release(asked) or deploys.answer(asked)
        case QuestionKind.HISTORY:
            return deployed.in_release(asked) or history.answer(asked)
        case QuestionKind.WORKSPACE:
            return joined([_releases(asked), asked.in_each_repo(history.branches_and_tags)])
        case QuestionKind.TICKETS | QuestionKind.GENERAL:
            return _from_code(asked) or NO_SOURCE
    # Who knows some code is not written in it, but in its blame.
    return history.answer(asked) if asked.says(history.KNOWING) else matches.answer(asked)


def _from_code(asked: Asked, why: str = "") -> str:
    if not matches.fit(asked):
        return ""
    return joined([why and f"{why}, so I searched the code.", matches.answer(asked)])


def _trace(asked: Asked) -> str:
    about_code = asked.kind in (QuestionKind.CODE, QuestionKind.GENERAL)
    return matches.trace_meant(asked) if about_code and asked.repos else ""


def _may_mean_ci(asked: Asked) -> bool:
    return asked.says(BUILDS) and any(repo.github for repo in asked.repos)


def _builds(asked: Asked) -> str:
    """CI comes first where there is any, then the runs of a saved action that has that name."""
    runs = ""
    with suppress(Unanswerable):
        runs = outcomes.answer(asked) if naming.actions(asked) else ""
    try:
        parts = [pull_requests.about_ci(asked), runs]
    except Unanswerable:
        if runs:
            return runs
        raise
    return joined(parts if any(repo.github for repo in asked.repos) else parts[::-1])


def _workspace(asked: Asked) -> str:
    if asked.says("repos?|repositories"):
        repos = asked.context.workspace.repos.order_by("name")
        names = ", ".join(code(repo.name) for repo in repos)
        return f"I can read {names}." if names else ""
    if unused := asked.unused(status.OVERVIEW_WORDS):
        raise Unanswerable(unused, "this workspace's queue and runs", "what's running now?")
    return joined([_waiting(asked), outcomes.answer(asked)])


def _abilities(asked: Asked) -> str:
    context = asked.context
    actions = [
        action
        for action in naming.actions(asked)
        if action.allows(context.author, context.thread.channel)
    ]
    if actions and asked.says("how|able|can|syntax|does|default"):
        return joined(map(_how_to_run, actions))
    described = help.describe(context.message)
    if unused := [one for one in asked.unused(ABILITY_WORDS) if not terms.are_in([one], described)]:
        for refusal in CANNOT.values():
            if terms.are_in(unused, refusal.partition(", but ")[0]):
                return refusal
        raise Unanswerable(unused, "the list of what I can do", "what can you do?")
    return described


def _how_to_run(action: SavedAction) -> str:
    lines = [
        f"- {code(one.name)}: {plain(' or '.join(one.choices) or 'any that it allows')}"
        + (f", by default {plain(one.default)}" if one.default else "")
        for one in Parameter.all(action.parameters)
    ]
    when = "waits for an approver" if action.waits_for_approval else "needs no approver"
    opening = f"Say “run {plain(action.name)}”. That saved action {when}"
    return "\n".join([f"{opening}, and takes:" if lines else f"{opening}.", *lines])
