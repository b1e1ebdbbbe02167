"""A person's own Slack account, through which Relay handles requests that are written to them."""

from collections.abc import Iterable
from contextlib import suppress

from django.db import transaction
from django.db.models import F

from integrations.chat import Card
from integrations.errors import Permanent, ServiceError
from routing import approvals, audit, clients
from routing.conversations import questions
from routing.models import Approval, Connection, OpenQuestion, Person, Reply, Service, Source
from routing.services.slack.connecting import identify, tidy
from routing.services.slack.conversation import client_for, thread_conversation
from routing.services.slack.directory import Directory, is_outsider


def connect(person: Person, token: str) -> Connection:
    """Check and keep the person's token. Relay listens nowhere until they choose."""
    app = clients.find(person.workspace, Service.SLACK)
    if app is None:
        raise Permanent("An admin has to connect the workspace to Slack first.")
    token = tidy(token)
    account = identify(token, own=True)
    if account.team_id != app.config["team_id"]:
        raise Permanent(f"That token is for another Slack workspace than {app.config['team']}.")
    theirs = person.identities.filter(source=Source.SLACK).values_list("external_id", flat=True)
    if not theirs:
        raise Permanent("First tie your Slack identity to this account: send Relay “login”.")
    if account.user_id not in theirs:
        raise Permanent("That token is someone else's. You can connect only your own account.")
    if is_outsider(Directory(app, raises_retryable=True).look_up(account.user_id)):
        raise Permanent("Only full members of the Slack workspace can connect their account.")
    earlier = clients.find(person.workspace, Service.SLACK, owner=person)
    choices = earlier.config if earlier else {"channels": [], "dms": False}
    return clients.store(
        person.workspace,
        Service.SLACK,
        actor=person,
        owner=person,
        secrets={"user_token": token},
        account=f"@{account.user}",
        config={**choices, "user": account.user_id},
    )


@transaction.atomic
def choose(connection: Connection, *, channels: Iterable[str], dms: bool) -> None:
    before = connection.config
    connection.config = {**before, "channels": sorted(channels), "dms": dms}
    connection.save(update_fields=["config"])
    audit.record(
        "connection.saved",
        workspace=connection.workspace,
        actor=connection.owner,
        subject=connection,
        before={"channels": len(before["channels"]), "direct messages": before["dms"]},
        after={"channels": len(connection.config["channels"]), "direct messages": dms},
    )


def disconnect(connection: Connection, *, actor: Person | None) -> None:
    """Delete the token, and withdraw all that waits to be done through it."""
    owner = connection.owner
    waiting = connection.workspace.approvals.filter(
        state=Approval.State.PENDING, decision__message__on_behalf_of=owner
    )
    scheduled = approvals.waits.scheduled(connection.workspace)
    reason = f"{owner} disconnected their Slack account."
    with transaction.atomic():
        for approval in waiting:
            approvals.withdraw(approval, actor=actor, reason=reason)
        for wait in scheduled.filter(decision__message__on_behalf_of=owner):
            # Without the token, nothing new can be posted there.
            approvals.waits.end(wait.decision, reason, actor=actor, notify=False)
        for asked in OpenQuestion.objects.filter(message__on_behalf_of=owner):
            questions.close(asked)
        clients.remove(connection, actor=actor)
        posted = Reply.objects.filter(message__on_behalf_of=owner, recipient=None, posted_id__gt="")
        stale_cards = list(posted.exclude(posted_revision=F("revision")))

    # The token is deleted, so no worker can update these cards. This copy in memory still can.
    for card in stale_cards:
        with suppress(ServiceError):
            if card.message:
                conversation = thread_conversation(connection, card.message)
                conversation.update(card.posted_id, Card(card.text), key=str(card.key))
    with suppress(ServiceError):
        client_for(connection).revoke()
