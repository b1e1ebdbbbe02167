from django.db import models
from django.utils import timezone

from routing.models.decisions import Decision
from routing.models.people import Person
from routing.models.workspaces import Workspace


class Approval(models.Model):
    """Work that waits for an approver, for one person's consent, or for both. Used once."""

    class State(models.TextChoices):
        PENDING = "pending", "Waiting"
        APPROVED = "approved", "Approved"
        REJECTED = "rejected", "Rejected"
        EXPIRED = "expired", "Expired"
        WITHDRAWN = "withdrawn", "Withdrawn"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="approvals")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="approvals")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    # Exactly what would happen. Never changed, only erased.
    title = models.TextField()
    details = models.TextField(blank=True)  # Markdown.
    payload = models.JSONField(default=dict, editable=False)

    needs_approver = models.BooleanField(default=True)
    # A plan's repo. If that has approvers of its own, they decide in place of the role.
    repo = models.ForeignKey("Repo", models.SET_NULL, null=True, blank=True, related_name="+")
    approved_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    # The person whose name the work would carry, or the author who must confirm it.
    consent_from = models.ForeignKey(
        Person, models.PROTECT, null=True, blank=True, related_name="+"
    )
    consented = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    decided_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True)
    reason = models.TextField(blank=True)

    # The work failed, and someone has decided to leave it at that.
    closed_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    closed_at = models.DateTimeField(null=True, blank=True)
    closing_note = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["workspace", "state"]),
            models.Index(fields=["workspace", "decided_at"]),
        ]

    @property
    def awaits_approver(self) -> bool:
        return self.state == self.State.PENDING and self.needs_approver and not self.approved_by_id

    @property
    def awaits_consent(self) -> bool:
        return (
            self.state == self.State.PENDING and bool(self.consent_from_id) and not self.consented
        )
