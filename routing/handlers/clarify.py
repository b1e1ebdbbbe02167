"""Asking, twice at most. `routing.dialogue` reads what comes back."""

from integrations.chat import Button, plain
from routing.conversations import buttons, inbox, questions
from routing.handlers import help
from routing.handlers.context import Choice, HandlerContext, Question
from routing.models import OpenQuestion, Person
from routing.router import Intent
from routing.understand.types import RELAY

MAX_TRIES = 2
INTENT = "intent"
REQUEST = "request"
REPO = "repo"
STILL_WAITS = "Your earlier request still waits as it was.\n\n"
AGAIN = "I still cannot tell, so once more."

OFFERS = {
    Intent.QUESTION: "Answer a question",
    Intent.CODE_TASK: "Plan a code change",
    Intent.PM_ACTION: "Work with tickets",
    Intent.RUN_ACTION: "Run a saved action",
}
NOTHING = Choice(label="Nothing", value=Intent.IGNORE)


def ask(context: HandlerContext, *, after: OpenQuestion | None) -> None:
    """`after` is the question that this message answered, if any."""
    message, question = context.message, _question(context)
    if message.is_withdrawn():  # While it was being read.
        return
    is_lost = question.about.partition(":")[0] in ("", REQUEST, INTENT, "ticket")
    note = STILL_WAITS if is_lost and _is_under_own_card(context) else ""
    if not question.about:
        context.reply(note + question.text)
        return
    tries = 1
    if after:
        was_about = after.question["about"]
        helped = was_about != question.about and was_about in context.answers
        tries = 1 if helped else after.tries + 1
    if tries > MAX_TRIES:
        stop = "I still can't tell what you need, so I'll stop asking."
        context.reply(f"{stop}\n\n{help.describe(message)}")
        return
    if after and after.question["text"] == question.text:
        question = question.model_copy(update={"text": f"{AGAIN} {question.text}"})
    asked = OpenQuestion.objects.create(
        workspace=context.workspace,
        message=message,
        position=context.position,
        question=question.model_dump(),
        tries=tries,
    )
    choices = [
        Button(choice.label, "choose", f"{asked.pk}:{index}")
        for index, choice in enumerate(question.choices)
    ]
    context.reply(note + question.text, name=questions.NAME, buttons=choices)


def choose(person: Person, value: str) -> None:
    question_id, _, index = value.partition(":")
    asked = OpenQuestion.objects.get(workspace=person.workspace, pk=buttons.number(question_id))
    if person != asked.message.author:
        raise buttons.Refused(f"That question is for {asked.message.author}.")
    choices, position = Question.model_validate(asked.question).choices, buttons.number(index)
    if position >= len(choices):
        raise buttons.Refused(buttons.GONE)
    buttons.require_live(asked.message)
    inbox.follow_up(
        asked.message,
        name="answer",
        position=asked.position,
        text=choices[position].label,
        completes=asked.message,
        completes_position=asked.position,
    )


def _is_under_own_card(context: HandlerContext) -> bool:
    """Then the words may have been meant to change the card, which they have not."""
    last = context.turns[-2:]
    is_own = [turn.author for turn in last] == [context.author.name, RELAY]
    return is_own and bool(last[1].waiting) and len(context.message.matches or ()) == 1


def _question(context: HandlerContext) -> Question:
    found, request = context.match.question, context.request
    unsure = request.confidence < context.workspace.threshold
    if found and (context.match.not_done or not (request.question or unsure)):
        return found
    if request.question:
        return Question(text=plain(request.question), about=REQUEST)
    ranked = dict.fromkeys([request.intent, *request.likeliest])
    offers = [Choice(label=OFFERS[intent], value=intent) for intent in ranked if intent in OFFERS]
    return Question(
        text=f"I'm not sure what you need. Should I {offers[0].label.lower()}?"
        " If not, pick another or say it in other words.",
        about=INTENT,
        choices=(*offers[:3], NOTHING),
        yes_is_first=True,
    )
