"""What people said and what Relay said back. All text here can be erased."""

from django.db import models
from django.utils import timezone

from integrations.chat import Attachment, Button
from routing.models.effects import OutsideWrite
from routing.models.people import Person
from routing.models.workspaces import Channel, Mode, Workspace
from routing.services import registry


def thread_key(workspace_id: int, source: str, channel: str, thread: str) -> str:
    """The job key under which a thread's messages are handled, one at a time and in order."""
    service = registry.get(source)
    if service.is_one_conversation(channel):
        thread = ""
    if service.is_tracker:  # A comment's event need not say which team or list its ticket is in.
        channel = ""
    return f"{workspace_id}:{source}:{channel}:{thread}"


class Thread(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="threads")
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="threads", db_index=False)
    external_id = models.CharField(max_length=100, blank=True)
    muted = models.BooleanField(default=False)
    # What "it" and "the repo" mean here.
    ticket = models.CharField(max_length=100, blank=True)
    repo = models.ForeignKey("Repo", models.SET_NULL, null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["channel", "external_id"], name="one_thread")
        ]

    @property
    def key(self) -> str:
        channel = self.channel
        return thread_key(self.workspace_id, channel.source, channel.external_id, self.external_id)


class Message(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="messages")
    thread = models.ForeignKey(Thread, models.CASCADE, related_name="messages", db_index=False)
    external_id = models.CharField(max_length=100)
    author = models.ForeignKey(Person, models.PROTECT, related_name="messages", db_index=False)
    # Set when it reached Relay through this person's own connection.
    on_behalf_of = models.ForeignKey(
        Person, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # The earlier request that this message answers a question about, or asks for again.
    completes = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    completes_position = models.PositiveSmallIntegerField(default=0)  # Which request of that one.
    sent_at = models.DateTimeField(default=timezone.now)
    url = models.CharField(max_length=500, blank=True)

    addressed = models.BooleanField(default=False)
    outsider = models.BooleanField(default=False)
    late = models.BooleanField(default=False)
    private = models.BooleanField(default=False)  # Also hides all text that derives from it.
    handled = models.BooleanField(default=False)
    from_app = models.BooleanField(default=False)  # It is context, and never a request.
    retracted = models.BooleanField(default=False)  # Edited or deleted by its author.
    cancelled = models.BooleanField(default=False)  # By its author, or for repeating removed words.
    erased = models.BooleanField(default=False)

    text = models.TextField(blank=True)  # Its author's own words: plain, with mentions as "@Name".
    edited_text = models.TextField(blank=True)  # Once it is retracted, `text` is for the log only.
    attachments = models.JSONField(default=list, blank=True)  # As the message has them now.
    mentions = models.JSONField(default=dict, blank=True)  # Name -> Person id.
    understanding = models.JSONField(null=True, blank=True)
    matches = models.JSONField(null=True, blank=True)  # One for each request, once it is decided.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["thread", "external_id"], name="one_message")
        ]
        indexes = [models.Index(fields=["author", "sent_at"])]

    @property
    def current_text(self) -> str:
        """Without the words that its author has since deleted or edited out."""
        return self.edited_text if self.retracted else self.text

    @property
    def attached(self) -> tuple[Attachment, ...]:
        return tuple(Attachment(**stored) for stored in self.attachments)

    @property
    def involves_outsiders(self) -> bool:
        """Whether its author is an outsider, or its channel is shared with some."""
        return self.outsider or self.thread.channel.shared

    @property
    def has_parts(self) -> bool:
        """Whether it has several requests or unplaced parts, which then share one reply."""
        found = self.understanding
        return found is not None and len(found["requests"]) + len(found["not_done"]) > 1

    @property
    def original(self) -> "Message":
        """The message that made the request, where this one only answers a question about it."""
        return self.completes or self

    def original_position(self, position: int) -> int:
        """Where one of its requests stood in the message that first made it."""
        return self.completes_position if self.completes_id else position

    def is_withdrawn(self) -> bool:
        """Whether its author has taken it back, as the database has it at this moment."""
        request = Message.objects.filter(pk__in=[self.pk, self.completes_id or self.pk])
        return request.filter(models.Q(retracted=True) | models.Q(cancelled=True)).exists()

    @property
    def mode(self) -> Mode:
        """The stricter of the workspace's mode and the channel's."""
        modes = (self.workspace.mode, self.thread.channel.mode)
        return next(mode for mode in (Mode.PAUSED, Mode.WATCH, Mode.LIVE) if mode in modes)


class RemovedWords(models.Model):
    """Digests of the words that one edit or deletion took out of a message or its attachments."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    digests = models.JSONField()
    newest_message_id = models.BigIntegerField()  # Later messages came after the removal.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "removed words"


class OpenQuestion(models.Model):
    """A question that Relay has put to one person, and that they have not answered yet."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    message = models.ForeignKey(Message, models.CASCADE, related_name="open_questions")
    position = models.PositiveSmallIntegerField(default=0)  # Of the request that it is about.
    question = models.JSONField()
    tries = models.PositiveSmallIntegerField(default=1)


class Reply(OutsideWrite):
    """A card that Relay posts in the message's thread or, with a recipient, to them alone."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="replies")
    message = models.ForeignKey(
        Message, models.CASCADE, null=True, blank=True, related_name="replies", db_index=False
    )
    name = models.CharField(max_length=100)  # A second reply of this name edits the post.
    position = models.PositiveSmallIntegerField(default=0)  # Of the request that it is about.
    # The replies to a message's several requests are not posted, but shown in one shared reply.
    part_of = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="parts")
    held = models.BooleanField(default=False)  # A shared reply, while its parts are being written.
    recipient = models.ForeignKey(
        Person, models.CASCADE, null=True, blank=True, related_name="private_replies"
    )
    text = models.TextField(blank=True)
    buttons = models.JSONField(default=list, blank=True)
    mentions = models.JSONField(default=list, blank=True)  # Person ids.
    correctable = models.BooleanField(default=False)  # It carries the "Wrong?" button.
    revision = models.PositiveIntegerField(default=1)
    posted_revision = models.PositiveIntegerField(default=0)
    posted_id = models.CharField(max_length=200, blank=True)

    class Meta:
        verbose_name_plural = "replies"
        constraints = [
            models.UniqueConstraint(fields=["message", "position", "name"], name="one_reply")
        ]
        indexes = [models.Index(fields=["key"], name="reply_key")]

    @property
    def shown_buttons(self) -> tuple[Button, ...]:
        wrong = [Button("Wrong?", "wrong", str(self.message_id))] if self.correctable else []
        return (*(Button(**button) for button in self.buttons), *wrong)
