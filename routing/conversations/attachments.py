"""What came with a request or its thread: naming what was not read, and fetching the images."""

from django.db import transaction
from django.db.models import F, QuerySet

from integrations.chat import Attachment, plain
from integrations.claude import Image
from integrations.errors import ServiceError
from routing.conversations import replies
from routing.models import Message, Reply
from routing.services import registry

MAX_IMAGES = 4
MAX_IMAGE_BYTES = 3_500_000  # In base64, that stays under the 5 MB that Claude takes.
MAX_NAMED = 10
IMAGE_UNSEEN = f"only Claude looks at images, {MAX_IMAGES} at most, for answers and plans"
# By their first bytes, since one mislabelled image fails the whole call.
IMAGE_TYPES = {
    "image/png": b"\x89PNG",
    "image/jpeg": b"\xff\xd8\xff",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
}


def unread_note(reply: Reply) -> str:
    """A footer that lists the unread attachments which no earlier reply has listed."""
    message = reply.message
    if message is None or reply.recipient_id or message.outsider:
        return ""
    is_first = message.external_id == message.thread.external_id
    carriers = [message] if is_first else _with_attachments(message)
    unread = [(row.pk, one) for row in carriers for one in row.attached if one.unread]
    if not unread:
        return ""
    earlier = _posts(message.thread_id).filter(pk__lt=reply.pk).values_list("message", flat=True)
    named_up_to = max(earlier, default=0)
    if reply.name == replies.DELAYED or not (
        new := [one for pk, one in unread if pk > named_up_to]
    ):
        return ""
    named = [f"{one.source or 'a linked message'} ({one.unread})" for one in new[-MAX_NAMED:]]
    more = [f"{len(new) - MAX_NAMED} more"] if len(new) > MAX_NAMED else []
    return "\n\n" + plain(f"Not read: {'; '.join(named + more)}.")


def images(message: Message) -> list[Image]:
    """Download the thread's newest images up to this message, and mark them as read."""
    found = [
        (row, one)
        for row in _with_attachments(message)
        for one in row.attached
        if one.kind == "image" and one.url
    ]
    service, shown = registry.get(message.thread.channel.source), []
    for row, one in found[-MAX_IMAGES:]:
        try:
            data = service.download(message, one.url, max_bytes=MAX_IMAGE_BYTES)
        except ServiceError as error:
            _set_unread(row, one, str(error))
            continue
        kind = next((kind for kind, start in IMAGE_TYPES.items() if data.startswith(start)), "")
        shown += [Image(one.source, kind, data)] if kind else []
        _set_unread(row, one, "" if kind else "it is not a PNG, JPEG, GIF or WebP image")
    return shown


def _with_attachments(message: Message) -> QuerySet[Message]:
    rows = Message.objects.filter(thread=message.thread_id, pk__lte=message.pk)
    return rows.exclude(attachments=[]).only("attachments", "thread", "workspace").order_by("pk")


def _posts(thread_id: int) -> QuerySet[Reply]:
    posts = Reply.objects.filter(message__thread=thread_id, recipient=None, part_of=None)
    return posts.exclude(name=replies.DELAYED).order_by("pk")


@transaction.atomic
def _set_unread(row: Message, image: Attachment, why: str) -> None:
    if image.unread == why:
        return
    row = Message.objects.select_for_update().get(pk=row.pk)  # It may have been deleted since.
    for stored in row.attachments:
        if stored.get("url") == image.url:
            stored["unread"] = why
    row.save(update_fields=["attachments"])
    if named_in := _posts(row.thread_id).filter(message__gte=row.pk, held=False).first():
        Reply.objects.filter(pk=named_in.pk).update(revision=F("revision") + 1)
        replies.queue_delivery(named_in)
