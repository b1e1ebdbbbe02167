"""A standup update with no model: what is done, under way and blocked, and the pull requests."""

from datetime import datetime, timedelta
from functools import partial

from integrations.chat import plain
from integrations.operations import Condition
from routing import dates
from routing.handlers.answer import pull_requests
from routing.handlers.answer.asked import Asked, from_tracker, joined
from routing.handlers.codebase import loops
from routing.handlers.tickets import reading, wording
from routing.handlers.tickets.asking import Unclear
from routing.models import Person

NAMES = r"stand[ -]?ups?|(?:daily|weekly) (?:update|summary)"
WORDS = (
    r"stand\w*|ups?|daily|weekly|summar\w+|write|draft|prep\w*|notes?|report|post|everyone|whole"
    r"|generate|together"
)
DAYS_SINCE_FRIDAY = {6: 2, 0: 3}  # On a Sunday and on a Monday.


def is_asked(asked: Asked) -> bool:
    """Not "when is standup?", nor "where is the standup bot defined?"."""
    if not asked.says(NAMES) or asked.says("when|where|who|why|time|thread"):
        return False
    person = asked.person_in(asked.text)
    return not asked.unused(WORDS, person.name if person else "")


def answer(asked: Asked) -> str:
    person, since = _whose(asked), _since(asked)
    try:
        tickets = from_tracker(partial(_tickets, asked, person, since))
    except Unclear as unclear:
        tickets = unclear.question.text
    heading = f"**Standup for {plain(person.name) if person else 'the team'}**"
    return joined([heading, tickets, pull_requests.merged_and_open(asked, person, since)])


def _whose(asked: Asked) -> Person | None:
    """None stands for the whole team."""
    for_team = asked.says("team|everyone|our|all|us") and not asked.says("my|i")
    return asked.person_in(asked.text) or (None if for_team else asked.context.author)


def _since(asked: Asked) -> datetime:
    """The start of the last working day, unless the question gives a period."""
    if asked.period and not asked.says("today|this morning"):  # Those say when it is given.
        return asked.period.since
    now = loops.now_for(asked.context)
    days = 7 if asked.says("week|weekly") else DAYS_SINCE_FRIDAY.get(now.weekday(), 1)
    return (now - timedelta(days=days)).replace(hour=0, minute=0, second=0, microsecond=0)


def _tickets(asked: Asked, person: Person | None, since: datetime) -> str:
    def lines(*conditions: Condition) -> list[str]:
        if person:
            name = "me" if person == asked.context.author else person.name
            conditions += (Condition(field="assignee", values=(name,)),)
        hits = reading.fitting(asked.context, conditions)
        return [*map(wording.line, hits.tickets), *["and more"] * hits.cut]

    done = lines(
        Condition(field="status", values=("done",)),
        Condition(field="closed", test="at_least", values=(f"{since:%F}",)),
    )
    started = lines(Condition(field="status", values=("started",)))
    blocked = lines(Condition(field="blocked"))
    sections = {
        f"**Done since {dates.written(since.date())}**, from the tracker": done,
        "**Under way**": [line for line in started if line not in blocked],
        "**Blocked**": blocked,
    }
    return joined(
        f"{heading}\n{wording.bullets(found or ['nothing'])}" for heading, found in sections.items()
    )
