from routing import jobs
from routing.approvals import cards, deciding
from routing.models import Approval, Job, Mode


@jobs.kind("approval.remind", jobs.Queue.DELIVER)
def remind(job: Job) -> None:
    approval = Approval.objects.get(pk=job.subject)
    if approval.decision.message.mode is Mode.LIVE:
        cards.remind(approval)


@jobs.kind("approval.expire", jobs.Queue.DELIVER)
def expire(job: Job) -> None:
    deciding.expire(Approval.objects.get(pk=job.subject))
