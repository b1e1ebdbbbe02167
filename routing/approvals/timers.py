from routing.approvals import cards, deciding
from routing.models import Approval, Job, Mode


def remind(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject)
    if approval.decision.message.mode is Mode.LIVE:
        cards.remind(approval)


def expire(job: Job) -> None:
    deciding.expire(Approval.objects.get(pk=job.subject))
