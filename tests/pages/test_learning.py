import re

from playwright.sync_api import expect

from routing.reports.retention import erase_old_text
from routing.router import Intent
from routing.understand.learning import corrections, heads
from tests.reports.test_retention import age
from tests.support.browser import assert_accessible

PAGE = "/w/acme/settings/learning/"
MISREAD = {"intent": "chit_chat"}


def test_an_admin_corrects_accepts_retrains_and_goes_back(
    visit, chat, worker, ana, chen, workspace
):
    proposed = chat.say("time to feed the walrus", understood=MISREAD)
    corrections.correct(proposed, intent=Intent.QUESTION, actor=ana)
    decision = chat.say("feed the walrus", understood=MISREAD)

    page = visit(chen, f"/w/acme/log/{decision.pk}/")
    page.get_by_label("It was really").select_option("question")
    page.get_by_role("button", name="Correct", exact=True).click()
    expect(page.get_by_text("Accepted")).to_be_visible()

    page.goto(PAGE)
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_text("Training, then reading")).to_be_visible()
    worker.drain()
    expect(page.get_by_role("link", name="feed the walrus", exact=True)).to_be_visible()
    assert_accessible(page)
    assert heads.active(workspace) is None

    page.get_by_role("button", name="Use this version").click()
    expect(page.get_by_text("Version 1 now reads")).to_be_visible()
    page.get_by_role("button", name="Go back to the stock model").click()
    expect(page.get_by_text("The stock model now reads")).to_be_visible()

    page.goto("/w/acme/settings/workflow/")
    expect(page.get_by_text("So far: 2 corrected, 0 confirmed")).to_be_visible()


def test_a_private_messages_words_are_not_shown_and_others_stay_text(client, chat, ana, bo):
    for text, private in (("my salary", True), ("<b>bold</b>", False)):
        decision = chat.say(text, understood=MISREAD, private=private)
        corrections.correct(decision, intent=Intent.QUESTION, actor=ana)
    client.force_login(bo.user)

    html = client.get(PAGE).text

    assert ("salary" in html, "A private message" in html) == (False, True)
    assert "&lt;b&gt;bold" in html
    assert "Retrain" not in html


def test_a_correction_with_no_intent_is_refused(client, chat, chen, workspace):
    decision = chat.say("hello", understood=MISREAD)
    client.force_login(chen.user)

    response = client.post(f"/w/acme/log/{decision.pk}/correct/", {"intent": ""}, follow=True)

    assert "Pick what the message meant." in response.text
    assert not workspace.corrections.exists()


def test_corrections_are_said_to_lapse_before_they_do_and_then_count_no_more(
    as_person, workspace, chen, chat
):
    decision = chat.say("hm", understood={"intent": "chit_chat"})
    workspace.corrections.create(
        decision=decision, intent="question", state="accepted", made_by=chen
    )
    lessons = {str(decision.message_id): "question"}
    workspace.heads.create(number=1, state="retired", made_by=chen, lessons=lessons)

    def page_after(days):
        age(days)
        erase_old_text()
        return as_person(chen).get("/w/acme/settings/learning/").text

    assert "will stop teaching" not in page_after(70)
    assert "1 accepted correction will stop teaching" in page_after(10)
    page = page_after(11)
    assert "0 corrections left of 1" in page and "1 of those accepted has lapsed" in page


def test_an_approver_is_not_sent_to_the_log(as_person, bo):
    page = as_person(bo).get("/w/acme/settings/learning/").text

    assert "/log/" not in page and "from an item in" in page


def test_wrong_posts_nothing_while_relay_is_paused(workspace, chat, ask_to_delete):
    ask_to_delete()
    workspace.mode = "paused"
    workspace.save()
    before = chat.replies

    assert "Paused" in chat.tap("Wrong?") and chat.replies == before


def test_use_this_version_never_switches_on_a_later_draft(as_person, chat, chen, worker, workspace):
    decision = chat.say("feed the walrus", understood=MISREAD)
    corrections.correct(decision, intent=Intent.QUESTION, actor=chen)
    heads.retrain(workspace, actor=chen)
    worker.drain()
    client = as_person(chen)
    [previewed] = re.findall(r'formaction="([^"]+)">Use this version', client.get(PAGE).text)
    heads.retrain(workspace, actor=chen)
    worker.drain()

    response = client.post(previewed, follow=True)

    assert "discarded or replaced" in response.text
    assert heads.active(workspace) is None
