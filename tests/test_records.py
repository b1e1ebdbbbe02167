from django.db import connection

from integrations.claude import SONNET, Usage
from routing import clients, spending
from routing.models import Connection


def test_a_credential_is_encrypted_and_its_changes_are_logged_without_it(workspace, chen):
    for key in ("first-secret", "second-secret"):
        clients.store(workspace, "claude", actor=chen, secrets={"api_key": key}, account=key[:3])
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM routing_connection, routing_auditevent")
        assert "-secret" not in str(cursor.fetchall())
    stored = Connection.objects.get()
    assert stored.secrets == {"api_key": "second-secret"}
    assert "-secret" not in repr(stored.secrets)
    event = workspace.audit_events.latest("pk")
    assert (event.actor, event.changes) == (chen, {"api_key": "changed", "account": ["fir", "sec"]})


def test_admins_are_warned_once_near_the_spending_cap_and_once_at_it(workspace):
    seen = []
    for cost in (15, 1, 1, 3, 1):
        # Sonnet's output costs $10 for a million tokens.
        usage = Usage(model=SONNET, input_tokens=0, output_tokens=cost * 100_000)
        spending.record(workspace, usage, purpose="answer", message=None)
        seen.append((workspace.notices.count(), spending.cap_reached(workspace)))
    assert seen == [(0, False), (1, False), (1, False), (2, True), (2, True)]
