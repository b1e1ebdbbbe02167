"""Words that are deleted or edited out in Slack go from every copy that Relay could pass on."""

from importlib import import_module

import pytest
from django.apps import apps

from routing.handlers.plan import planning
from routing.models import Approval, Job, Message, RemovedWords
from routing.models.slack import CopiedMessage
from routing.models.tickets import SampleStore
from routing.pipeline.slack import catch_up
from routing.services.slack.conversation import find_connection
from tests.fakes.server import Answer, Fault
from tests.fakes.slack import ANA, BEN, OPS, OTHER_BOT, PRIVATE
from tests.handlers.plan.script import plan
from tests.pipeline.slack.test_code_requests import script
from tests.pipeline.slack.test_filing import PROBLEM, file_ticket
from tests.pipeline.slack.test_withdrawals import break_down, recover
from tests.support.code import claude, origin, repo
from tests.support.trackers import fake, tracker

__all__ = ["claude", "fake", "file_ticket", "origin", "repo", "script", "tracker"]

SLIP = "db password is hunter2"
MENDED = "db password is in the vault"
each_way = pytest.mark.parametrize("edited", [False, True])


def take_out(slack, post, *, edited):
    slack.edit(post, MENDED) if edited else slack.delete(post)


def point_to(slack, post, how, **options):
    if how == "link":
        return slack.say(f"see {slack.link_to(post)}", user=BEN, **options)
    return slack.say("see", user=BEN, attachments=[slack.forward(post)], **options)


def stored():
    return str([*Message.objects.values(), *Job.objects.values(), *RemovedWords.objects.values()])


@pytest.fixture
def opening(slack):
    opening = slack.say(PROBLEM)
    slack.say("@Relay show ENG-4", thread=opening)
    return opening


@each_way
@pytest.mark.parametrize("how", ["link", "forward"])
@pytest.mark.parametrize("place", ["elsewhere", "in a thread elsewhere", "here", "by an app"])
def test_a_copy_follows_its_original(slack, opening, file_ticket, how, edited, place):
    where = {
        "elsewhere": {"channel": OPS},
        "in a thread elsewhere": {"thread": slack.write("hello", channel=OPS)},
        "here": {"thread": opening},
        "by an app": {"user": OTHER_BOT},
    }[place]
    report = slack.say(f"@Ben {SLIP}", **where)
    point_to(slack, report, how, thread=opening)

    take_out(slack, report, edited=edited)

    assert "hunter2" not in stored()
    body = file_ticket(thread=opening).plain_description
    assert "hunter2" not in body and ("db password is" in body) == edited
    assert ("in the vault" in body) == (edited and (how == "link" or place == "here"))


def test_an_edited_link_is_read_anew_and_a_late_event_brings_nothing_back(slack, opening):
    report = slack.write("db is down", channel=OPS)
    link = point_to(slack, report, "link", thread=opening)
    with slack.holding_events() as late:
        slack.edit(report, SLIP)

    slack.edit(report, MENDED)
    slack.tell(*late)

    assert [one.text for one in Message.objects.get(external_id=link.ts).attached] == [MENDED]


def test_a_forward_gains_no_words_from_a_private_edit(slack, opening):
    report = slack.write(SLIP, channel=PRIVATE)
    point_to(slack, report, "forward", thread=opening)

    slack.edit(report, "db password is swordfish")

    assert "hunter2" not in stored() and "swordfish" not in stored()


@pytest.mark.parametrize("how", ["link", "forward"])
@pytest.mark.parametrize("whole_message", [False, True])
def test_a_deleted_file_goes_from_the_copy(slack, opening, how, whole_message):
    report = slack.write("my settings", channel=OPS, files=[slack.upload("env", SLIP)])
    point_to(slack, report, how, thread=opening)
    assert "hunter2" in stored()

    slack.delete(report) if whole_message else slack.delete_file(report)

    assert "hunter2" not in stored()


@each_way
def test_a_forward_inside_a_linked_message_follows_its_original(slack, opening, edited):
    report = slack.write(SLIP, channel=OPS)
    point_to(slack, point_to(slack, report, "forward", channel=OPS), "link", thread=opening)
    assert "hunter2" in stored()

    take_out(slack, report, edited=edited)

    assert "hunter2" not in stored()


def test_a_preview_that_is_removed_is_forgotten_and_its_request_stands(slack, approver):
    ask = slack.say("@Relay delete ENG-3", attachments=[{"title": "Notes", "text": SLIP}])
    assert "hunter2" in stored()

    slack.remove_attachments(ask)

    assert "hunter2" not in stored()
    assert Approval.objects.get().state == "pending"


def test_a_rate_limit_does_not_keep_edited_words_nor_hold_up_the_thread(
    slack, opening, file_ticket
):
    report = slack.write(SLIP, channel=OPS)
    point_to(slack, report, "link", thread=opening)
    slack.misbehave(Fault(Answer("", 429, {"Retry-After": "60"})), on="conversations.replies")

    slack.edit(report, MENDED)

    assert "db password is …" in file_ticket(thread=opening).plain_description


def test_other_edits_and_deletions_cost_no_job_and_no_call(slack, opening):
    point_to(slack, slack.write(SLIP, channel=OPS), "link", thread=opening)
    talk = slack.say("lunch?", channel=OPS)
    before = Job.objects.count(), len(slack.calls)

    slack.edit(talk, "dinner?")
    slack.delete(talk)

    assert (Job.objects.count(), len(slack.calls)) == before


@each_way
def test_a_linked_message_that_changed_while_no_socket_was_open(
    slack, workspace, worker, opening, edited
):
    catch_up.opened(find_connection(workspace.pk))
    report = slack.write(SLIP, channel=OPS)
    point_to(slack, report, "link", thread=opening)
    with slack.holding_events():
        take_out(slack, report, edited=edited)

    catch_up.opened(find_connection(workspace.pk))
    worker.drain(wait=60)

    assert "hunter2" not in stored() and (MENDED in stored()) == edited


@each_way
@pytest.mark.parametrize("how", ["said", "link", "forward"])
def test_a_card_that_quotes_them_is_withdrawn(slack, workspace, opening, how, edited):
    report = slack.say(SLIP, user=BEN, **{"thread": opening} if how == "said" else {"channel": OPS})
    if how != "said":
        point_to(slack, report, how, thread=opening)
    card = slack.replies(slack.say("@Relay file a ticket for this", thread=opening))[-1]
    assert "hunter2" in card.text
    stale_tap = slack.click_payload(card, card.buttons[0])

    take_out(slack, report, edited=edited)
    slack.deliver(stale_tap)

    assert "hunter2" not in card.text and "since been edited or deleted" in card.text
    assert "hunter2" not in str(list(SampleStore(workspace.pk).records()))


def test_a_card_stands_when_other_words_are_deleted(slack, approver, opening):
    earlier = slack.say("@Ben the checkout total is wrong", thread=opening)
    slack.say("@Relay delete ENG-4", thread=opening)
    slack.say("@Relay file a ticket for this", thread=opening)
    later = slack.say("@Ben sorry, asked by mistake through the wrong thread", thread=opening)

    slack.delete(later)
    slack.edit(earlier, "@Ben the checkout total is wrong again")
    assert [one.state for one in Approval.objects.order_by("pk")] == ["pending", "pending"]

    slack.delete(earlier)
    assert [one.state for one in Approval.objects.order_by("pk")] == ["pending", "withdrawn"]


def test_a_ticket_that_waits_for_its_tracker_is_not_filed_with_them(slack, tracker, worker):
    slip = slack.say(SLIP, user=BEN)
    break_down(tracker, writes_only=True)
    ask = slack.say("@Relay file a ticket: Rotate the credentials", thread=slip)
    card = slack.replies(ask)[-1]
    slack.click(card, card.buttons[0])

    slack.delete(slip)
    recover(tracker, worker)

    assert tracker.writes == []
    said = {"linear": "had been taken back", "clickup": "I won't send it again"}[tracker.service]
    assert said in slack.replies(ask)[-1].text


@pytest.mark.parametrize("while_it_is_written", [False, True])
def test_a_plan_that_repeats_them_is_withdrawn(
    slack, worker, approver, repo, claude, script, while_it_is_written
):
    slip = slack.say(SLIP, user=BEN)
    script.append(plan(goal="Stop using hunter2."))
    if while_it_is_written:

        def propose(task, write=planning.propose):
            proposal = write(task)
            slack.delete(slip)
            return proposal

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(planning, "propose", propose)
            slack.say("@Relay fix the session timeout", thread=slip)
    else:
        slack.say("@Relay fix the session timeout", thread=slip)
        slack.delete(slip)

    assert Approval.objects.get().state == "withdrawn"
    assert not any("hunter2" in post.text for post in slack.posts)


@each_way
@pytest.mark.parametrize("how", ["said", "link", "file", "パスワードはhunter2です"])
def test_a_reply_that_repeats_them_does_not_carry_them_to_claude(
    slack, opening, repo, claude, script, how, edited
):
    if how == "link":
        slip = slack.write(SLIP, channel=OPS)
        point_to(slack, slip, how, thread=opening)
    elif how == "file":
        slip = slack.say("@Ben look", thread=opening, files=[slack.upload("env", SLIP)])
    else:
        slip = slack.say(f"@Ben {SLIP if how == 'said' else how}", thread=opening)
    script += [{"text": "Ana shared Hunter2 with Ben."}, {"text": "In auth.py."}]
    slack.say("@Relay summarize this thread", thread=opening)
    assert "Hunter2" in slack.replies(opening)[-1].text

    slack.delete_file(slip) if how == "file" else take_out(slack, slip, edited=edited)
    seen = len(claude.requests)
    slack.say("@Relay where is the session timeout set?", thread=opening)

    shown = str([asked.body for asked in claude.requests[seen:]])
    assert "Ana shared … with" in shown and "hunter2" not in shown.casefold()


def test_a_list_keeps_its_order_when_a_message_with_one_of_its_keys_is_deleted(slack):
    def second_of_list(*, deleting):
        slip = slack.say("is it ENG-1, ENG-2, ENG-3 or ENG-4?", user=BEN)
        slack.say("@Relay list the open tickets in ENG", thread=slip, user=ANA)
        if deleting:
            slack.delete(slip)
        return slack.replies(slack.say("@Relay show the second one", thread=slip))[-1].text

    assert second_of_list(deleting=True) == second_of_list(deleting=False)


def test_what_was_stored_before_the_upgrade_is_covered(slack, opening):
    report = slack.write(SLIP, channel=OPS)
    link = point_to(slack, report, "link", thread=opening)
    slack.delete(slack.say("@Relay comment on ENG-4: swordfish", thread=opening))
    noted = list(RemovedWords.objects.values_list("message", "digests"))
    RemovedWords.objects.all().delete()
    CopiedMessage.objects.all().delete()
    old = {"kind": "link", "text": SLIP, "url": slack.link_to(report)}
    Message.objects.filter(external_id=link.ts).update(attachments=[old])

    import_module("routing.migrations.0019_note_removed_words").note_what_is_stored(apps, None)

    assert list(RemovedWords.objects.values_list("message", "digests")) == noted
    slack.delete(report)
    assert "hunter2" not in stored()
