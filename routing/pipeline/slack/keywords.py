"""What "stop" and "login" do."""

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from integrations.chat import Card, code, link, plain
from routing.conversations import replies
from routing.handlers import keywords
from routing.handlers.context import HandlerContext
from routing.jobs import effects
from routing.models import Approval, Channel, Job, Source
from routing.services.slack.conversation import direct_conversation, find_connection
from routing.workspaces import onetime


@keywords.on(
    "stop", "mute", "be quiet", "leave", "leave this thread", "mute this thread", anyone=True
)
@transaction.atomic
def mute(context: HandlerContext) -> None:
    context.thread.muted = True
    context.thread.save(update_fields=["muted"])
    text = "I'll stay out of this thread until someone mentions me."
    earlier = context.thread.messages.exclude(pk=context.message.pk)
    waiting = Q(decision__approvals__state=Approval.State.PENDING)
    under_way = Q(jobs__state__in=[Job.State.WAITING, Job.State.RUNNING])
    if earlier.filter(waiting | under_way).exists():
        text += " What is already waiting or under way goes on. To end it, tap Cancel on its card."
    context.reply(text)


@keywords.on("login", "log in", "log me in", "signin", "sign in", "sign me in")
def send_link(context: HandlerContext) -> None:
    """Posted directly, since a stored reply would leave a working link in the database."""
    message, channel = context.message, context.thread.channel
    app = find_connection(context.workspace.pk)
    if message.outsider:
        replies.reply(message, "Only full members of this Slack workspace can sign in.")
        return
    if not app or (channel.source, channel.kind) != (Source.SLACK, Channel.Kind.DIRECT):
        replies.reply(message, "Send me `login` in a Slack direct message, for a link of your own.")
        return
    # The DM is opened by the author's id, so the link can reach nobody else.
    user = context.author.identities.filter(source=Source.SLACK).latest("pk").external_id
    conversation = direct_conversation(app, user)

    def send(key: str) -> dict[str, str]:
        path = onetime.issue(onetime.Purpose.LOGIN, person=context.author)
        return {"ts": conversation.post(_invitation(path), key=key)}

    effect = effects.perform(
        message.decision,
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
