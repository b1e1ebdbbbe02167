from django.db import models

from routing.models.workspaces import Channel, Connection, Workspace


class SocketPresence(models.Model):
    """When a Socket Mode connection was last known to be open. A gap is fetched from here on."""

    connection = models.OneToOneField(Connection, models.CASCADE, related_name="presence")
    heard_at = models.DateTimeField()


class CopiedMessage(models.Model):
    """A message that was linked or forwarded in a thread, so that its edits matter there."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+", db_index=False)
    original = models.CharField(max_length=60)  # Its channel and its id, as "C123:1800000000.1".
    # The thread that holds the copy. Its own row is made only once the copy has been fetched.
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="+")
    thread_ts = models.CharField(max_length=100)
    changed = models.BooleanField(default=False)  # Since it was copied.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "original", "channel", "thread_ts"], name="one_copy"
            )
        ]
