import pytest

from routing import understand
from routing.conversations.buttons import Refused
from routing.models import Message, Workspace
from routing.router import Intent
from routing.services import claude as workspace_claude
from routing.understand.learning import corrections, examples, heads
from routing.understand.types import Name, ReaderInput, Vocabulary

JARGON = ("feed the walrus", "time to feed the walrus", "can you feed the walrus")
QUESTION = {"to_relay": 1.0, "requests": [{"kind": "question", "confidence": 0.9}]}


def intent_of(workspace, text):
    return understand.read(workspace, ReaderInput(text=text)).requests[0].intent


@pytest.fixture
def draft(corrected, workspace, chen, worker):
    for text in JARGON:
        corrected(text, "question")
    heads.retrain(workspace, actor=chen)
    worker.drain()
    return heads.draft(workspace)


def test_a_head_is_previewed_then_used_and_can_be_gone_back_from(draft, workspace, chen):
    other = Workspace.objects.create(slug="other", name="Other")
    stock = intent_of(workspace, JARGON[0])
    first = workspace.decisions.order_by("pk")[0]
    [change] = [each for each in draft.changes if each["decision"] == first.pk]
    assert stock is not Intent.QUESTION
    assert (change["before"]["intent"], change["after"]["intent"]) == (stock, "question")

    heads.use(workspace, draft, actor=chen)
    assert intent_of(workspace, JARGON[0]) is Intent.QUESTION
    assert intent_of(other, JARGON[0]) is stock

    heads.use(workspace, None, actor=chen)
    assert intent_of(workspace, JARGON[0]) is stock
    assert workspace.audit_events.filter(name="model.changed").count() == 2


def test_a_head_forgets_a_message_that_is_erased_or_withdrawn(draft):
    Message.objects.filter(text=JARGON[0]).update(erased=True, text="")
    Message.objects.filter(text=JARGON[1]).update(retracted=True)

    assert [each.text for each in examples.of_head(draft)] == [JARGON[2]]


def test_a_head_that_is_still_training_cannot_be_used(corrected, workspace, chen):
    corrected(JARGON[0], "question")
    head = heads.retrain(workspace, actor=chen)

    with pytest.raises(Refused):
        heads.use(workspace, head, actor=chen)


def test_corrections_cannot_teach_relay_to_skip_a_guard(corrected, workspace, chen, worker):
    taught = ("don't run check", "check it over", "delete ENG-3")
    for text in taught:
        corrected(text, "run_action")
    head = heads.retrain(workspace, actor=chen)
    worker.drain()
    heads.use(workspace, head, actor=chen)

    vocabulary = Vocabulary(actions=(Name("check"),))
    negated, vague, delete = (
        understand.read(workspace, ReaderInput(text=text, vocabulary=vocabulary)).requests[0]
        for text in taught
    )

    assert (negated.action, vague.stated) == ("", False)
    assert (delete.intent, delete.operations[0].effect) == (Intent.PM_ACTION, "delete")


def test_only_accepted_public_corrections_teach(corrected, chat, ana, chen, workspace, claude):
    public = corrected("public walrus", "question")
    corrected("private walrus", "question", private=True)
    proposed = chat.say("proposed walrus", understood={"intent": "chit_chat"})
    corrections.correct(proposed, intent=Intent.QUESTION, actor=ana)
    rejected = corrected("rejected walrus", "question").correction
    corrections.review(rejected, intent="question", accept=False, actor=chen)
    other = Workspace.objects.create(slug="other", name="Other")
    workspace_claude.connect(other, api_key=claude.api_key, actor=None)
    claude.queue(QUESTION, QUESTION)

    for each in (workspace, other):
        understand.read(each, ReaderInput(text="how is it going with login?"))

    ours, theirs = (asked.system for asked in claude.requests)
    assert examples.lessons(workspace) == {str(public.message_id): "question"}
    assert (ours.count("walrus"), "public walrus" in ours) == (1, True)
    assert "walrus" not in theirs


def test_talk_for_someone_else_does_not_teach_the_head_to_ignore_those_words(
    corrected, workspace, chen
):
    corrected("fix login", "ignore", addressed=False)

    with pytest.raises(Refused, match="no accepted correction"):
        heads.retrain(workspace, actor=chen)


def test_a_lesson_reaches_similar_messages_and_no_others(draft, workspace, chen):
    others = ("thanks a lot", "fix the login page", "feed the errors into the log")
    before = [intent_of(workspace, text) for text in others]

    heads.use(workspace, draft, actor=chen)

    assert intent_of(workspace, "please go and feed our walrus") is Intent.QUESTION
    assert [intent_of(workspace, text) for text in others] == before
