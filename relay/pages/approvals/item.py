from dataclasses import dataclass
from functools import cached_property

from routing import approvals, clients
from routing.approvals import Progress, recovery, rights
from routing.approvals.cards import reply_name
from routing.approvals.progress import jobs_of, superseding_run
from routing.conversations import replies
from routing.handlers import plan
from routing.handlers.actions import runs
from routing.models import Approval, Effect, Message, Mode, Person, Reply, Service
from routing.models.actions import Run
from routing.router import Outcome, Route
from routing.services import registry


@dataclass
class Item:
    """An approval as one person sees it."""

    approval: Approval
    viewer: Person

    @property
    def message(self) -> Message:
        return self.approval.decision.message

    @property
    def waits(self) -> bool:
        return self.approval.state == Approval.State.PENDING

    @property
    def is_hidden(self) -> bool:
        """Once a private request is decided, its text stays with those who took part."""
        it = self.approval
        involved = (it.decision.author_id, it.consent_from_id, it.approved_by_id, it.decided_by_id)
        return self.message.private and not self.waits and self.viewer.pk not in involved

    @property
    def title(self) -> str:
        return "A private request" if self.is_hidden else self.approval.title or "A cleared request"

    @cached_property
    def progress(self) -> Progress | None:
        return approvals.progress(self.approval)

    @property
    def status(self) -> Progress | Approval.State:
        return self.progress or Approval.State(self.approval.state)

    @property
    def is_busy(self) -> bool:
        unfinished = any(job.state in job.UNFINISHED for job in jobs_of(self.approval.decision))
        return unfinished and self.progress is not Progress.SCHEDULED

    @property
    def is_paused(self) -> bool:
        return self.progress is Progress.RUNNING and self.message.mode is Mode.PAUSED

    @property
    def words(self) -> list[Message]:
        """The request, and the answer that completed it."""
        return [message for message in (self.message.completes, self.message) if message]

    @property
    def in_the_name_of(self) -> str:
        if self.approval.consent_from and self.approval.decision.outcome != Outcome.CONFIRM:
            return f"{self.approval.consent_from}, whose consent it needs"
        route, services = self.approval.decision.route, list(registry.remote_trackers())
        if route == Route.RUN_ACTION:
            services = []
        elif route == Route.PLAN and self.approval.payload.get("kind") != "brief":
            services = [Service.GITHUB]
        connections = (clients.find(self.viewer.workspace, service) for service in services)
        accounts = [f"{it.account} in {it}" for it in connections if it and it.account]
        return ", or ".join(accounts) or "Relay"

    @property
    def ending(self) -> str:
        return f"{self.status.label}." if self.is_hidden else rights.ending(self.approval)

    @cached_property
    def may_approve(self) -> bool:
        return approvals.may_approve(self.approval, self.viewer)

    @cached_property
    def may_recover(self) -> bool:
        """Whether they can reject it while it waits, and retry or resolve it afterwards."""
        return rights.may_reject(self.approval, self.viewer)

    @property
    def may_close(self) -> bool:
        return self.progress in recovery.CLOSABLE

    @property
    def may_cancel_wait(self) -> bool:
        is_scheduled = self.progress is Progress.SCHEDULED
        return is_scheduled and approvals.waits.may_cancel(self.approval.decision, self.viewer)

    @property
    def tab(self) -> str:
        if self.may_close or self.progress is Progress.UNKNOWN:
            return "wrong"
        if self.progress is Progress.SCHEDULED:
            return "scheduled"
        return "waiting" if self.waits else "history"

    @cached_property
    def why_no_retry(self) -> str:
        if why := recovery.why_no_retry(self.approval):
            return why
        if not self.may_recover:
            return "Only someone who could approve this can retry it."
        run = self.approval.decision.runs.order_by("pk").last()
        return runs.why_not_start(run) if run else ""

    @property
    def superseded_by(self) -> Run | None:
        is_superseded = self.progress is Progress.SUPERSEDED
        return superseding_run(self.approval.decision) if is_superseded else None

    @property
    def may_reject(self) -> bool:
        """Someone who only has their own request to confirm cancels it instead."""
        return self.may_recover and self.approval.decision.outcome != Outcome.CONFIRM

    @property
    def may_revise(self) -> bool:
        return plan.can_ask_for_changes(self.approval, self.viewer)

    @property
    def may_cancel(self) -> bool:
        return self.approval.decision.author_id == self.viewer.pk

    @property
    def why_not(self) -> str:
        return approvals.why_not(self.approval, self.viewer)

    @property
    def effects(self) -> list[Effect]:
        """Leaves out a scheduled wait, which the replies already describe."""
        effects = self.approval.decision.effects.exclude(name=Effect.WAIT)
        return list(effects.prefetch_related("runs").order_by("pk"))

    @property
    def errors(self) -> list[str]:
        return [job.error for job in jobs_of(self.approval.decision) if job.error]

    @cached_property
    def results(self) -> list[Reply]:
        """What Relay has said about this request since it posted the card."""
        said = self.message.replies.filter(recipient=None, position=self.approval.decision.position)
        card = said.filter(name=reply_name(self.approval)).first()
        news = said.exclude(name__startswith="approval:").exclude(name=replies.SHARED)
        return list(news.filter(pk__gt=card.pk if card else 0).order_by("pk"))

    @cached_property
    def successor(self) -> Approval | None:
        later = self.approval.decision.approvals.filter(pk__gt=self.approval.pk)
        return later.order_by("pk").last()
