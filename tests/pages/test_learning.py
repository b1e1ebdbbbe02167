from playwright.sync_api import expect

from routing.router import Intent
from routing.understand.learning import corrections, heads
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
