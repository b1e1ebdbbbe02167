"""Every page that shows a decision, for every kind of decision, with and without its text."""

import pytest

from routing import approvals
from routing.models import Approval, Decision, Message
from routing.reports.retention import erase_old_text
from routing.router import Route
from routing.services.sample import add_sample
from tests.reports.test_retention import age
from tests.support.repos import Origin

WORD = "walrus"
LISTS = (
    *("log/", "log/export/", "log/export/?format=jsonl", "overview/", "runs/", "approvals/"),
    *("approvals/?tab=wrong", "approvals/?tab=history", "try/", "try/threads/", "me/requests/"),
    *(
        "settings/workflow/?threshold=1",
        "settings/learning/",
        "settings/jobs/",
        "settings/history/",
    ),
)


@pytest.fixture
def decisions(workspace, chat, worker, ana, bo, tmp_path, ask_to_delete):
    add_sample(workspace)
    origin = Origin(tmp_path / "api.git")
    origin.commit({"login.py": "def login(): ..."})
    workspace.repos.create(name="api", url=str(origin.path))
    pet = [{"name": "pet", "pattern": "[a-z]+", "default": WORD}]
    for name, program in ("check", "echo"), ("ship", "false"):
        workspace.actions.create(name=name, kind=name, command=[program, "{pet}"], parameters=pet)
    check, ship = ({"intent": "run_action", "action": name} for name in ("check", "ship"))

    for text in "show ENG-1", f"comment on ENG-1: {WORD}", "help", "undo":
        chat.say(text)
    for understood in (
        *(check, [check, ship], {"intent": "chit_chat"}, {"intent": "code_task", "repo": "api"}),
        {"intent": "question", "repo": "api"},
        {"intent": "run_action", "action": WORD},
    ):
        chat.say(f"check {WORD}", understood=understood)
    chat.say("no")
    chat.say(f"check {WORD}", understood=check, outsider=True)
    chat.say(WORD * 10_000)
    ask_to_delete()
    for approval in Approval.objects.all():
        approvals.approve(approval, actor=bo)
    worker.drain(wait=60)
    found = list(workspace.decisions.all())
    for decision in (one for one in found if one.is_request):
        workspace.corrections.create(decision=decision, intent="question", made_by=ana)
    assert {one.route for one in found} == {*Route, ""}
    assert {one.kind for one in found} >= set(Decision.Kind.values) - {"aside"}
    return found


def test_every_page_opens_when_the_text_is_there_private_and_erased(
    as_person, workspace, ana, root, decisions
):
    rows = {"log": decisions, "approvals": workspace.approvals.all(), "runs": workspace.runs.all()}
    paths = [*LISTS, *(f"{page}/{row.pk}/" for page, found in rows.items() for row in found)]

    def pages_with_the_word(person):
        client = as_person(person)
        pages = {path: client.get(f"/w/acme/{path}") for path in paths}
        assert {page.status_code for page in pages.values()} <= {200, 403 if person == ana else 200}
        return [path for path, page in pages.items() if WORD.encode() in page.getvalue()]

    assert pages_with_the_word(root)
    Message.objects.update(private=True)
    assert pages_with_the_word(root) == [] and pages_with_the_word(ana)

    workspace.actions.update(parameters=[])
    age(91)
    erase_old_text()
    assert pages_with_the_word(root) == pages_with_the_word(ana) == []
