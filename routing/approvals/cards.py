"""An approval as people see it in a conversation. Built by code from what is stored."""

from integrations.chat import Button, link, plain
from integrations.operations import Value
from routing.approvals.rights import approvers, ending
from routing.conversations import replies
from routing.conversations.links import console_url
from routing.models import Approval, Mode, Person, Reply
from routing.router import Outcome
from routing.services import registry

REMINDER = "reminder"


class CardOption(Value):
    """An extra button for the author, which sends the request again with this answer."""

    label: str
    about: str
    answer: str = ""  # With none, the handler asks for one.


def options(approval: Approval) -> list[CardOption]:
    return [CardOption.model_validate(one) for one in approval.payload.get("options", ())]


def post(approval: Approval) -> None:
    """Post the card in the thread, and by DM to those who must decide but are not there."""
    message = approval.decision.message
    text, buttons = _card(approval, private=False)
    replies.reply(
        message,
        text,
        name=reply_name(approval),
        position=approval.decision.position,
        buttons=buttons,
    )
    present = set()
    has_buttons = registry.get(message.thread.channel.source).has_buttons
    if has_buttons and not message.on_behalf_of_id:
        present = set(message.thread.messages.values_list("author", flat=True))
    for person in _awaited(approval):
        if person.pk not in present:
            _send_dm(approval, person, name=reply_name(approval))


def remind(approval: Approval) -> None:
    for person in _awaited(approval):
        _send_dm(approval, person, name=f"{reply_name(approval)}{REMINDER}")


def notify_author(approval: Approval) -> None:
    """Send a DM on rejection or expiry, since editing the card notifies nobody."""
    message = approval.decision.message
    own_doing = approval.decided_by_id == message.author_id or not approval.needs_approver
    if own_doing or message.on_behalf_of_id or message.mode is not Mode.LIVE:
        return
    request = link("Your request", message.url)
    text = f"{request}, **{plain(approval.title)}**, was not carried out. {plain(ending(approval))}"
    replies.send_dm(message.author, text, name=f"ended:{approval.pk}", about=message)


def refresh(approval: Approval) -> None:
    """Bring every copy of the card up to date."""
    copies = Reply.objects.filter(
        message=approval.decision.message_id, name__startswith=reply_name(approval)
    )
    for reply in copies:
        text, buttons = _card(approval, private=bool(reply.recipient_id), name=reply.name)
        replies.revise(reply, text, buttons=buttons)


def reply_name(approval: Approval) -> str:
    return f"approval:{approval.pk}:"


def _awaited(approval: Approval) -> set[Person]:
    people = set(approvers(approval) if approval.awaits_approver else ())
    if approval.awaits_consent and approval.consent_from:
        people.add(approval.consent_from)
    return people


def _send_dm(approval: Approval, person: Person, *, name: str) -> None:
    text, buttons = _card(approval, private=True, name=name)
    replies.send_dm(person, text, name=name, about=approval.decision.message, buttons=buttons)


def _card(approval: Approval, *, private: bool, name: str = "") -> tuple[str, list[Button]]:
    decision = approval.decision
    lead = "A reminder: " if REMINDER in name else ""
    asks = "?" if approval.awaits_consent and not approval.needs_approver else ""
    parts = [f"{lead}**{plain(approval.title)}{asks}**", approval.details]
    if private:
        place = link(str(decision.channel), decision.message.url)
        parts.append(f"Asked for by {plain(decision.author.name)} in {place}.")
    parts.append(plain(_status(approval)))
    buttons = _buttons(approval, private=private)
    if url := console_url(approval.workspace, f"approvals/{approval.pk}/"):
        buttons.append(Button("Open in Relay", url=url))
    return "\n\n".join(filter(None, parts)), buttons


def _status(approval: Approval) -> str:
    if approval.state != Approval.State.PENDING:
        return ending(approval)
    awaited = []
    if approval.awaits_consent:
        awaited.append(f"{approval.consent_from} to confirm")
    if approval.awaits_approver:
        nobody = "" if approvers(approval) else " (there is none yet; an admin gives that role)"
        awaited.append(f"an approver{nobody}")
    why = f" {approval.decision.reason}" if approval.decision.guard == "bulk" else ""
    return f"Waiting for {' and for '.join(awaited)}.{why}"


def _buttons(approval: Approval, *, private: bool) -> list[Button]:
    value = str(approval.pk)
    if approval.state == Approval.State.EXPIRED and not private:
        return [Button("Ask again", "ask_again", value)]
    if approval.state != Approval.State.PENDING:
        return []
    cancel = Button("Cancel", "cancel", value)
    # Consent to act in a person's name is asked of them by DM.
    if approval.decision.message.on_behalf_of_id and not private:
        return [cancel]
    others = [
        Button(one.label, "instead", f"{value}:{n}") for n, one in enumerate(options(approval))
    ]
    if approval.decision.outcome == Outcome.CONFIRM:
        label = approval.payload.get("confirm_label") or "Confirm"
        return [Button(label, "approve", value, "primary"), *others, cancel]
    decide = [
        Button("Approve", "approve", value, "primary"),
        Button("Reject", "reject", value, "danger"),
    ]
    return decide if private else [*decide, *others, cancel]
