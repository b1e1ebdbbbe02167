"""What has run, is scheduled, or was approved or rejected, narrowed by all that is named."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import partial

from integrations.chat import at_most, code_block, plain
from integrations.process import last_lines
from routing import dates, router
from routing.conversations.scope import conversation
from routing.conversations.text import without_call
from routing.handlers.answer import naming, records, status, wording
from routing.handlers.answer.asked import Asked, Unanswerable, joined
from routing.handlers.answer.records import Record
from routing.handlers.codebase import loops, terms
from routing.handlers.context import HandlerContext
from routing.models import Approval, Decision
from routing.models.actions import Run
from routing.router import Intent

WORDS = (
    r"actions?|jobs?|builds|deploys|ships|output|logs?|errors?|progress|asked|requests?|plans?"
    rf"|start\w*|complete\w*|results?|saved|kicked|off|queued|reason|{status.OVERVIEW_WORDS}"
)
AHEAD = rf"today|tonight|tomorrow|(?:this|next) (?:week|month)|{'|'.join(dates.WEEKDAYS)}"
# "Did the build fail?" is about the last build, and not about the last one that failed.
YES_OR_NO = re.compile(r"(?:did|has|have|was|were|is|are)\b(?!.*\b(?:any\w*|ever|there)\b)", re.I)


@dataclass(frozen=True)
class Outcome:
    cue: str
    words: str  # For a heading.
    states: tuple[str, ...]


SCHEDULED = Outcome(
    r"schedul\w+|planned|upcoming|(?:coming|lined) up", "scheduled", (records.SCHEDULED,)
)
REJECTED = Outcome(
    r"reject\w*|declined?|denied|refused|turn\w* down", "rejected", (Approval.State.REJECTED,)
)
APPROVED = Outcome(
    r"(?<!be )approved|(?<!be )signed off|did \w+ approve", "approved", (Approval.State.APPROVED,)
)
OF_CARDS = (REJECTED, APPROVED, SCHEDULED)
OUTCOMES = (
    Outcome(r"fail\w*|broke|went wrong", "that failed", (Run.State.FAILED, Run.State.TIMED_OUT)),
    Outcome(r"succe\w+|passed", "that succeeded", (Run.State.SUCCEEDED,)),
    Outcome(r"running|in progress", "under way", Run.ACTIVE),
    Outcome(
        r"cancell?ed|called off|withdrawn",
        "that were cancelled",
        (Run.State.CANCELLED, Approval.State.WITHDRAWN),
    ),
    *OF_CARDS,
)


@dataclass
class Search:
    """The records that fit so far."""

    found: list[Record]
    words: list[str] = field(default_factory=list)  # What narrowed them, for a heading.
    used: list[str] = field(default_factory=list)  # The question's words for that.

    def keep(self, fits: Callable[[Record], object], words: str, *used: str) -> None:
        self.found = list(filter(fits, self.found))
        self.words.append(words)
        self.used += [words, *used]


def answer(asked: Asked, *, or_nothing: bool = False) -> str:
    """With `or_nothing`, "" where no record fits."""
    every = records.of(asked.context)
    said = [one for one in OUTCOMES if asked.says(one.cue)]
    outcome = said[0] if said and not _is_about_any_outcome(asked) else None
    of_cards = any(one in OF_CARDS for one in said)
    search = Search(every)
    if meant := _request_meant(asked, every):
        search.found = [one for one in every if one.decision.message_id == meant.message_id]
        if not search.found:
            return "I have not started that."
        search.used = [asked.context.original.text] if asked.context.message.completes else []
        if outcome and not any(_came_to(outcome, one) for one in search.found):
            outcome = None
    elif number := re.search(r"\brun #?(\d{1,9})\b", asked.text, re.IGNORECASE):
        search.keep(lambda one: one.run and one.run.pk == int(number[1]), f"numbered {number[1]}")
        outcome = None
    else:
        _by_name(asked, search)
        if not of_cards:  # A card may tell why no run began, but is no run itself.
            is_narrow = search.words or outcome
            search.found = [one for one in search.found if one.run or (is_narrow and one.action_id)]
    if outcome:
        search.keep(partial(_came_to, outcome), outcome.words)
    _by_person_and_period(asked, search, outcome)

    search.used += [word for one in said for word in re.findall(one.cue, asked.text.lower())]
    search.used += [] if search.found else ["build", "test"]  # With no runs, there are none.
    if unused := asked.unused(WORDS, *search.used):
        search.keep(
            lambda one: of_cards and one.approval and terms.are_in(unused, one.approval.title),
            f"about {plain(' '.join(unused))}",
        )
        if not search.found:
            raise Unanswerable(unused, "my runs and requests", "which runs failed today?")
    only_runs = not of_cards and all(one.run for one in search.found)
    words = " ".join(["runs" if only_runs else "requests", *search.words])
    if not search.found:
        return "" if or_nothing else f"I have no {words} to show."
    only_one = outcome and asked.says("why") and not meant
    lines = [one.line for one in search.found[: 1 if only_one else status.MAX_LINES]]
    if (more := len(search.found) - len(lines)) and search.words and not only_one:
        lines.append(f"- and {more} more")
    heading = words.capitalize() if outcome is SCHEDULED else f"Recent {words}"
    heading = "" if meant or only_one else f"**{heading}**\n"
    return joined([heading + "\n".join(lines), _why(asked, search.found[0])])


def latest(context: HandlerContext) -> str:
    lines = [one.line for one in records.of(context)[: status.MAX_LINES * 3]]
    return "\n".join(lines) or "I have no runs to show."


def scheduled(context: HandlerContext, among: Callable[[Record], object] = bool) -> str:
    found = [one for one in records.of(context) if one.state == records.SCHEDULED and among(one)]
    lines = at_most(status.MAX_LINES, [one.line for one in sorted(found, key=lambda one: one.at)])
    return "\n".join(["**Scheduled**", *lines]) if lines else ""


def _is_about_any_outcome(asked: Asked) -> bool:
    question = without_call(wording.question_in(asked.text))
    return bool(YES_OR_NO.match(question)) or asked.says(r"not|never|\w+n't")


def _came_to(outcome: Outcome, one: Record) -> bool:
    return bool(one.approver) if outcome is APPROVED else one.state in outcome.states


def _request_meant(asked: Asked, every: list[Record]) -> Decision | None:
    """The conversation's last run or card, for a question that only says "it" or "that"."""
    message = asked.context.message
    if not (message.pk and asked.points_back) or asked.period or re.search(r"\d", message.text):
        return None
    if naming.actions_in(asked, message.text) or _values_in(asked, message.text, every):
        return None
    last = (
        Decision.objects.filter(message__in=conversation(message).filter(on_behalf_of=None))
        .filter(intent__in=[Intent.RUN_ACTION, Intent.PM_ACTION, Intent.CODE_TASK])
        .exclude(outcome=router.Outcome.SILENCE)
        .order_by("pk")
        .last()
    )
    if not last:
        return None
    on_record = any(one.decision.message_id == last.message_id for one in every)
    if not on_record and (last.intent != Intent.RUN_ACTION or last.runs.exists()):
        return None
    since = [one for one in asked.earlier if one.message.pk > last.message_id]
    return last if all(wording.points_back(one.text) for one in since) else None


def _values_in(asked: Asked, text: str, every: list[Record]) -> dict[str, str]:
    known = [value for one in every for value in one.parameters.values()]
    for parameters in asked.context.workspace.actions.values_list("parameters", flat=True):
        known += [choice for one in parameters for choice in one.get("choices", ())]
    known += asked.context.workspace.repos.values_list("name", flat=True)
    return naming.values_in(text, [*known, "production", "staging"])


def _by_name(asked: Asked, search: Search) -> None:
    context, values = asked.context, _values_in(asked, asked.text, search.found)
    if actions := naming.actions(asked):
        names = " or ".join(plain(action.name) for action in actions)
        ids, used = {one.pk for one in actions}, [word for its in actions.values() for word in its]
        search.keep(lambda one: one.action_id in ids, f"of {names}", *used)
        values = {word: value for word, value in values.items() if word.lower() not in used}
    if context.request.repo and context.repo and context.repo.name.lower() not in search.used:
        values[context.request.repo] = context.repo.name.lower()
    repos = dict(context.workspace.repos.values_list("pk", "name"))
    called = dict(context.workspace.actions.values_list("pk", "name"))

    def has(value: str, one: Record) -> bool:
        # "Gateway" may be a parameter's value, a repo, or a part of an action's name.
        own = map(naming.root, [*one.parameters.values(), repos.get(one.repo_id or 0, "")])
        return naming.root(value) in {*own, *naming.roots(called.get(one.action_id or 0, ""))}

    for value in sorted(set(values.values())):
        search.keep(partial(has, value), f"with {plain(value)}", *values)


def _by_person_and_period(asked: Asked, search: Search, outcome: Outcome | None) -> None:
    def decider(one: Record) -> int | None:
        return one.approver or (one.approval.decided_by_id if one.approval else None)

    def moment(one: Record) -> datetime | None:
        return one.approval.decided_at if outcome is APPROVED and one.approval else one.at

    if person := asked.context.author if asked.says("my|i") else asked.person_in(asked.text):
        first = re.escape(person.name.partition(" ")[0])
        if outcome in (APPROVED, REJECTED) and asked.says(rf"(?:did|has|have|by) @?(?:i|{first})"):
            search.keep(lambda one: decider(one) == person.pk, f"by {plain(person.name)}")
        else:
            search.keep(lambda one: one.decision.author == person, f"for {plain(person.name)}")
    if period := _period(asked):
        search.keep(lambda one: status.is_within(period, moment(one)), period.words)


def _period(asked: Asked) -> dates.Period | None:
    """It looks ahead in a question about what is scheduled."""
    now = loops.now_for(asked.context)
    midnight = partial(datetime.combine, time=time(), tzinfo=now.tzinfo)
    ahead = re.search(rf"\b(?:{AHEAD})\b", asked.text.lower())
    if ahead and asked.says(f"{SCHEDULED.cue}|tonight|tomorrow|next"):
        for first, last in dates.spans(ahead[0], now.date()):
            if first and last:
                return dates.Period(f"for {ahead[0]}", midnight(first), midnight(last + dates.DAY))
    if asked.says(SCHEDULED.cue):  # A period that looks back would hide all that is to come.
        return None
    if (past := asked.period) and not past.until:
        return dates.Period(past.words, past.since, midnight(now.date() + dates.DAY))
    return past


def _why(asked: Asked, record: Record) -> str:
    if not (run := record.run):
        is_bare = record.state in REJECTED.states and record.approval and not record.approval.reason
        return "No reason was given." if is_bare and asked.says("why|reason") else ""
    went_wrong = run.state != Run.State.SUCCEEDED and asked.says("why|error|happened")
    if (went_wrong or asked.says("output|logs?")) and run.output:
        return joined([f"The output of run {run.pk} ends:", code_block(last_lines(run.output))])
    return plain(run.summary) if went_wrong else ""
