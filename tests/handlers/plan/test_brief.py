from routing.models import Approval
from routing.models.tickets import SampleTicket
from tests.fakes.claude import fails, refuses


def filed():
    return [str(ticket.record) for ticket in SampleTicket.objects.filter(key="ENG-21")]


def test_a_brief_says_what_it_is_and_is_filed_only_once_approved(
    request_change, chat, bo, repo, origin, tracker
):
    request_change("@Relay please fix the session timeout in api")
    [card] = chat.replies
    assert card.startswith("**Brief for api: Fix the session timeout in api**")
    assert "I will write no code. Approving it files it as a ticket in" in card
    assert "- `shop/auth.py:3`" in card
    assert filed() == []

    chat.tap("Approve", by=bo)
    assert "shop/auth.py:3" in filed()[0]
    assert "ENG-21" in chat.replies[-1]
    assert origin.branches == ["main"]


def test_an_addition_to_a_filed_brief_goes_on_its_ticket(request_change, chat, bo, repo, tracker):
    request_change("fix the session timeout")
    chat.tap("Approve", by=bo)
    request_change("also add a test for it")
    chat.tap("Approve", by=bo)
    assert "also add a test for it" in filed()[0]
    assert not SampleTicket.objects.filter(key="ENG-22").exists()


def test_a_request_can_be_moved_to_another_repo(request_change, repo, tracker):
    repo.workspace.repos.create(name="web", url=repo.url)
    request_change("add rate limiting to the api")
    request_change("actually do it in web instead")
    request_change("also log it")
    *earlier, latest = Approval.objects.order_by("pk")
    assert [approval.state for approval in earlier] == ["withdrawn", "withdrawn"]
    assert latest.title == "Brief for web: Add rate limiting to the api"
    assert latest.payload["changes_asked"] == ["actually do it in web instead", "also log it"]


def test_with_nowhere_to_file_it_nobody_is_asked_to_approve(request_change, chat, repo):
    request_change("fix the session timeout")
    assert "I can't file it as a ticket" in chat.replies[-1]
    assert "shop/auth.py" in chat.replies[-1]
    assert not Approval.objects.exists()


def test_a_review_is_not_filed_as_a_ticket(request_change, chat, hosted, origin, tracker):
    origin.commit({"tax.py": "1"}, branch="tax")
    hosted.add_pull(head="tax", number=7)
    request_change("review PR 7")
    assert chat.replies[-1].startswith("I can't review that. Claude is not connected.")
    assert "It changes `tax.py`." in chat.replies[-1]
    assert not Approval.objects.exists()


def test_a_brief_for_a_pull_request_has_its_files_and_comments(
    request_change, chat, hosted, origin, tracker
):
    origin.commit({"tax.py": "1"}, branch="tax")
    hosted.comment(hosted.add_pull(head="tax", number=7), "Round it", path="tax.py", line=1)
    request_change("address the review comments on PR 7")
    assert all(part in chat.replies[-1] for part in ("on `tax`", "`tax.py`", "Round it"))


def test_a_refusal_leaves_a_brief(request_change, chat, repo, tracker, claude):
    claude.queue(refuses())
    request_change()
    assert "Claude declined the request. So this is a brief" in chat.replies[-1]


def test_an_outage_is_waited_out_a_little_and_then_leaves_a_brief(
    request_change, chat, worker, repo, tracker, claude
):
    claude.respond = lambda asked: fails(529)
    request_change()
    assert not Approval.objects.exists()
    worker.drain(wait=60)
    assert (len(claude.requests), Approval.objects.get().payload["kind"]) == (3, "brief")


def test_the_repos_own_approvers_decide(request_change, chat, bo, chen, repo, tracker):
    repo.approvers.add(chen)
    request_change()
    assert "Chen" in chat.tap("Approve", by=bo)
    assert filed() == []


def test_an_addition_to_a_brief_that_could_not_be_filed_keeps_the_request(
    request_change, chat, repo
):
    for text in "fix the session timeout", "also log it", "and add a test":
        request_change(text)
    assert "**Request:** fix the session timeout" in chat.replies[-1]
    assert chat.replies[-1].count("**Change asked for:**") == 2
    request_change("round the tax")
    assert "session" not in chat.replies[-1]


def test_a_brief_that_is_amended_is_not_called_a_plan(request_change, chat, repo, tracker):
    request_change("fix the session timeout")
    request_change("also add a test for it")
    assert "I've withdrawn that brief, and I'm writing a new one." in chat.replies
