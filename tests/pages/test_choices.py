from relay.pages import choices


def test_guests_removed_people_and_dms_are_offered_only_if_already_chosen(workspace, ana):
    guest = workspace.people.create(name="Gus")
    workspace.identities.create(person=guest, source="slack", external_id="U1", standing="guest")
    removed = workspace.people.create(name="Zed", is_active=False)
    dev = workspace.channels.create(source="slack", external_id="C1", name="#dev")
    direct = workspace.channels.create(source="slack", external_id="D1", name="dm", kind="direct")
    assert list(choices.people(workspace)) == [ana]
    assert list(choices.people(workspace, [removed])) == [ana, removed]
    assert list(choices.channels(workspace)) == [dev]
    assert set(choices.channels(workspace, [direct])) == {dev, direct}
