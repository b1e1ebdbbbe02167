from django.db import models

from routing.models.workspaces import Connection


class SocketPresence(models.Model):
    """When a Socket Mode connection was last known to be open. A gap is fetched from here on."""

    connection = models.OneToOneField(Connection, models.CASCADE, related_name="presence")
    heard_at = models.DateTimeField()
