"""What "login" does."""

from django.conf import settings

from integrations.chat import Card, code, link, plain
from routing.conversations import replies
from routing.dialogue.controls import tie_code
from routing.jobs import effects
from routing.models import Channel, Job, Message, Source
from routing.services.slack.conversation import direct_conversation, find_connection
from routing.workspaces import onetime


def send_link(job: Job) -> None:
    """Posted directly, since a stored reply would leave a working link in the database."""
    message = Message.objects.get(pk=job.subject)
    channel = message.thread.channel
    app = find_connection(message.workspace_id)
    if message.outsider:
        replies.reply(message, "Only full members of this Slack workspace can sign in.")
        return
    if not app or (channel.source, channel.kind) != (Source.SLACK, Channel.Kind.DIRECT):
        replies.reply(message, "Send me `login` in a Slack direct message, for a link of your own.")
        return
    # The DM is opened by the author's id, so the link can reach nobody else.
    user = message.author.identities.filter(source=Source.SLACK).latest("pk").external_id
    conversation = direct_conversation(app, user)

    def send(key: str) -> dict[str, str]:
        path = onetime.issue(onetime.Purpose.LOGIN, person=message.author)
        if asked_with := tie_code(message.text):
            path += f"?code={asked_with}"
        return {"ts": conversation.post(_invitation(path), key=key)}

    effect = effects.perform(
        message.decisions.get(),
        "sign-in link",
        summary="Send a sign-in link",
        send=send,
        look=lambda key, since: (
            {"ts": ts} if (ts := conversation.find(Card("…"), key=key, since=since)) else None
        ),
        repeatable=True,
    )
    if effect.error:
        replies.reply(message, plain(f"I could not send you a link. {effect.error}"))


def _invitation(path: str) -> Card:
    minutes = onetime.LIFETIMES[onetime.Purpose.LOGIN].seconds // 60
    if settings.RELAY_URL:
        how = f"{link('Sign in to Relay', settings.RELAY_URL + path)}."
    else:
        how = f"To sign in, put {code(path)} after the address where you open Relay."
    return Card(f"{how} It works once, for {minutes} minutes. Do not pass it on.")
