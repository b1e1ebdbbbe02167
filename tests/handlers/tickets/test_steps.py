from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from integrations.sample import starting_records
from integrations.tracker import EDITABLE, identities, same
from routing.handlers.tickets.steps import MERGED, Edit, StepList, rebased

TICKETS = st.sampled_from(
    [one.ticket for one in starting_records(datetime(2027, 1, 4, tzinfo=UTC))]
)


@st.composite
def edits(draw):
    before, other, field = draw(TICKETS), draw(TICKETS), draw(st.sampled_from(EDITABLE))
    after = before.replace(**{field: getattr(other, field)})
    return Edit(connection_id=1, ticket=before, field=field, after=after)


@given(edits(), TICKETS)
def test_an_edit_touches_one_field_and_its_reverse_restores_it(edit, current):
    changed = edit.applied_to(current)
    restored = rebased(edit, current).reversed().applied_to(changed)

    assert edit.is_done_on(changed)
    assert changed.replace(**{edit.field: getattr(current, edit.field)}) == current
    assert same(edit.field, restored, current)


@given(edits(), TICKETS)
def test_an_edit_that_is_not_outdated_overwrites_only_what_its_author_saw(edit, current):
    if edit.field in MERGED:
        held, after, seen = (
            identities(getattr(one, edit.field))
            for one in (current, edit.applied_to(current), edit.ticket)
        )
        assert held - after <= seen
    elif not edit.outdated_by(current):
        seen = (getattr(edit.ticket, edit.field), getattr(edit.after, edit.field))
        assert getattr(current, edit.field) in seen


@given(edits())
def test_a_step_survives_being_stored(edit):
    plan = StepList(steps=(edit,))

    assert StepList.model_validate(plan.model_dump(mode="json")) == plan
