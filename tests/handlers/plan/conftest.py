import pytest

from routing.models import Approval
from tests.handlers.plan.script import REPORT, plan, set_timeout
from tests.support.code import claude, github, hosted, origin, repo, tracker  # noqa: F401


@pytest.fixture
def request_change(chat, bo):
    def request(text="make sessions last an hour", **options):
        return chat.say(text, understood={"intent": "code_task"}, **options)

    return request


@pytest.fixture
def execute(request_change, chat, bo, claude, repo):  # noqa: F811
    def plan_and_approve(*edits, text="make sessions last an hour", planned=None):
        claude.queue(planned or plan(), *(edits or (set_timeout(), REPORT)))
        request_change(text)
        chat.tap("Approve", by=bo)
        return Approval.objects.order_by("pk").last()

    return plan_and_approve
