"""Which earlier messages a person can mean by "it", "yes" or "undo", and may be told about."""

from datetime import timedelta

from django.db.models import Q, QuerySet

from routing.models import Channel, Message

DIRECT_PAUSE = timedelta(minutes=30)  # After this, a DM starts afresh.


def conversation(message: Message) -> QuerySet[Message]:
    """The other messages of its thread. In a DM, where people seldom use threads, recent ones."""
    others = Message.objects.exclude(pk=message.pk)
    if not is_top_of_dm(message):
        return others.filter(thread=message.thread_id)
    return others.filter(
        author=message.author_id,
        sent_at__range=(message.sent_at - DIRECT_PAUSE, message.sent_at),
        thread__channel=message.thread.channel_id,
    )


def is_top_of_dm(message: Message) -> bool:
    return is_in_dm(message) and message.thread.external_id == message.external_id


def is_in_dm(message: Message) -> bool:
    return message.thread.channel.kind == Channel.Kind.DIRECT and not message.on_behalf_of_id


def may_be_told(message: Message) -> Q:
    """What was asked for in private stays there, and outsiders hear only of their own channel.

    It filters any rows that have a `decision`.
    """
    here = Q(decision__channel=message.thread.channel, decision__message__on_behalf_of=None)
    if message.involves_outsiders:
        return here
    return here | Q(decision__message__private=False)
