from django.core.validators import RegexValidator
from django.db import models

from routing.models.people import Person
from routing.models.workspaces import Workspace


class Repo(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="repos")
    name = models.CharField(
        max_length=100,
        validators=[RegexValidator(r"\A\w[\w.-]*\Z", "Use letters, digits, dots and dashes.")],
    )
    aliases = models.JSONField(default=list, blank=True)
    url = models.CharField("HTTPS URL or local path", max_length=500)
    # A superuser gave the address, so it may be on the host or its network.
    may_be_private = models.BooleanField(default=False, editable=False)
    github = models.CharField("on GitHub as (owner/name)", max_length=140, blank=True)

    approvers = models.ManyToManyField(Person, blank=True, related_name="+")
    check_command = models.JSONField(default=list, blank=True)  # An argument list.
    check_dependencies = models.JSONField(default=list, blank=True)  # Folders on the host.
    allow_ci = models.BooleanField("let Relay's commits start CI", default=False)

    default_branch = models.CharField(max_length=255, blank=True, editable=False)
    fetched_at = models.DateTimeField(null=True, blank=True, editable=False)
    fetch_error = models.TextField(blank=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="one_repo")]

    def __str__(self) -> str:
        return self.name
