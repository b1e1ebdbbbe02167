"""Asking, twice at most. `routing.pipeline.answers` reads what comes back."""

from integrations.chat import Button, plain
from routing.conversations import buttons, inbox, questions, replies
from routing.handlers import help
from routing.handlers.context import Choice, HandlerContext, Question
from routing.models import Decision, OpenQuestion, Person
from routing.router import Intent
from routing.understand.types import NO_MODEL

MAX_TRIES = 2
INTENT = "intent"
REQUEST = "request"
AGAIN = "That did not settle it, so once more."

OFFERS = {
    Intent.QUESTION: "Answer a question",
    Intent.CODE_TASK: "Plan a code change",
    Intent.PM_ACTION: "Work with tickets",
    Intent.RUN_ACTION: "Run a saved action",
}
NOTHING = Choice(label="Nothing", value=Intent.IGNORE)


def ask(context: HandlerContext, decision: Decision, *, after: OpenQuestion | None) -> None:
    """`after` is the question that this message answered, if any."""
    message, question = context.message, _question(context, decision)
    if not question.about:
        replies.reply(message, question.text)
        return
    tries = 1
    if after:
        was_about = after.question["about"]
        helped = was_about != question.about and was_about in context.answers
        tries = 1 if helped else after.tries + 1
    if tries > MAX_TRIES:
        stop = "I still can't tell what you need, so I'll stop asking."
        replies.reply(message, f"{stop}\n\n{help.describe(context)}")
        return
    if after and after.question["text"] == question.text:
        question = question.model_copy(update={"text": f"{AGAIN} {question.text}"})
    asked = OpenQuestion.objects.create(
        workspace=context.workspace, message=message, question=question.model_dump(), tries=tries
    )
    choices = [
        Button(choice.label, "choose", f"{asked.pk}:{index}")
        for index, choice in enumerate(question.choices)
    ]
    replies.reply(message, question.text, name=questions.NAME, buttons=choices)


@buttons.on("choose")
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
        asked.message, name="answer", text=choices[position].label, completes=asked.message
    )


def _question(context: HandlerContext, decision: Decision) -> Question:
    found, understanding = context.match.question, context.request
    unsure = decision.confidence < decision.threshold
    if found and (understanding.model == NO_MODEL or not (understanding.question or unsure)):
        return found
    if understanding.question:
        return Question(text=plain(understanding.question), about=REQUEST)
    ranked = dict.fromkeys([understanding.intent, *understanding.likeliest])
    offers = [Choice(label=OFFERS[intent], value=intent) for intent in ranked if intent in OFFERS]
    return Question(
        text=f"I'm not sure what you need. Should I {offers[0].label.lower()}?"
        " If not, pick another or say it in other words.",
        about=INTENT,
        choices=(*offers[:3], NOTHING),
        yes_is_first=True,
    )
