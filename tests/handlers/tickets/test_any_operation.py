"""A reader can give any operation at all, and matching must have an answer to each."""

from typing import get_args

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from integrations import operations as op
from integrations.errors import Permanent
from integrations.ticket_fields import FIELDS, FILTERS, GROUPS
from routing.handlers import tickets
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.steps import StepList
from routing.models import Channel, Message, Thread
from routing.models.tickets import SampleStore
from routing.understand.types import ParsedRequest

SAID = (
    "|me|nobody|none|Bo|bug|done|open|urgent|ENG-5|ENG-99|ENG-9..ENG-3|14|the cert|next sprint|ops"
    "|checkout|friday|overdue|last week|999 years|a month ago|-3|linear|https://a.test/1|🙂| |²"
)
WORDS = st.sampled_from(SAID.split("|"))


def few(things):
    return st.lists(things, max_size=2)


CONDITIONS = st.builds(
    op.Condition,
    field=st.sampled_from([*FILTERS, "colour"]),
    test=st.sampled_from(get_args(op.Test)),
    values=few(WORDS),
    negated=st.booleans(),
)
PLAIN = st.one_of(
    st.builds(op.Selection, keys=st.just(["ENG-4"])),
    st.builds(op.Selection, conditions=few(CONDITIONS)),
    st.builds(
        op.Selection, keys=few(WORDS), description=WORDS, new=few(st.just(0)), one=st.booleans()
    ),
)
SELECTIONS = PLAIN | st.builds(op.Selection, conditions=few(CONDITIONS), excluding=few(PLAIN))
CHANGES = st.builds(
    op.FieldChange,
    field=st.sampled_from([*FIELDS, "colour"]),
    mode=st.sampled_from(get_args(op.ChangeMode)),
    value=WORDS | PLAIN,
)
OPERATIONS = st.one_of(
    st.builds(op.ChangeTicket, tickets=SELECTIONS, change=CHANGES),
    st.builds(op.CreateTicket, title=WORDS, changes=few(CHANGES)),
    st.builds(
        op.ListTickets,
        tickets=SELECTIONS,
        summary=st.sampled_from(get_args(op.Summary)),
        group_by=st.sampled_from(["", *GROUPS]),
    ),
    *(st.builds(kind, tickets=SELECTIONS) for kind in (op.GetTicket, op.Comment, op.DeleteTicket)),
)


@settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(OPERATIONS, min_size=1, max_size=2))
def test_matching_gives_a_proposal_or_a_reason_and_changes_nothing(
    workspace, ana, sample, operations
):
    thread = Thread(workspace=workspace, channel=Channel(workspace=workspace, source="try"))
    message = Message(workspace=workspace, thread=thread, author=ana, text="go")
    request = ParsedRequest(intent="pm_action", confidence=1, operations=operations)
    before = list(SampleStore(workspace.pk).records())

    try:
        found = tickets.match(HandlerContext(message, request, ()))
    except Permanent:
        return

    assert found.question or StepList.model_validate(found.proposal.payload).steps
    assert list(SampleStore(workspace.pk).records()) == before
