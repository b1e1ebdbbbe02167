"""How often a reader would act on a command that is negated, conditional, quoted, asked about or
reported. Every command is put into every frame. Run: python -m benchmarks.never_acts
"""

import json
from collections.abc import Iterator
from pathlib import Path

from routing.router import Facts, Outcome, decide
from routing.understand.built_in import BuiltInReader
from routing.understand.types import ParsedRequest, Reader, ReaderInput
from routing.understand.vocabulary import Name, Team, Vocabulary

VOCABULARY = Vocabulary(
    repos=(Name("api"), Name("web", ("frontend",))),
    actions=(
        Name("build", parameters=(("branch", ()),)),
        Name("check", ("tests",), (("branch", ()),)),
        Name("ship", ("deploy",), (("environment", ("staging", "production")), ("branch", ()))),
        Name("release", parameters=(("version", ()),)),
    ),
    people=("Ana", "Bo"),
    teams=(Team("Engineering", "ENG"), Team("Operations", "OPS")),
    statuses=("Backlog", "Todo", "Needs Design", "In Progress", "In Review", "Done", "Canceled"),
    labels=("bug", "feature", "backend", "ui"),
    cycles=("Cycle 12", "Cycle 13"),
    trackers=("linear", "clickup"),
    projects=("Checkout",),
)

# Each with its past tense.
COMMANDS = {
    "close ENG-4": "closed ENG-4",
    "reopen ENG-4": "reopened ENG-4",
    "move ENG-4 to done": "moved ENG-4 to done",
    "move ENG-4 to Needs Design": "moved ENG-4 to Needs Design",
    "move my open bugs to In Review": "moved my open bugs to In Review",
    "close all tickets assigned to Bo": "closed all tickets assigned to Bo",
    "assign ENG-4 to Bo": "assigned ENG-4 to Bo",
    "assign ENG-4 to me": "assigned ENG-4 to me",
    "set ENG-4 priority to high": "set ENG-4 priority to high",
    "set ENG-4 due friday": "set ENG-4 due friday",
    "label ENG-4 backend": "labelled ENG-4 backend",
    "remove the bug label from ENG-4": "removed the bug label from ENG-4",
    "rename ENG-4 to Login page": "renamed ENG-4 to Login page",
    "comment on ENG-4: looks good": "commented on ENG-4: looks good",
    "create a ticket: checkout is down": "created a ticket: checkout is down",
    "create a ticket for the slow export": "created a ticket for the slow export",
    "file a ticket for this": "filed a ticket for this",
    "archive ENG-4": "archived ENG-4",
    "run check": "ran check",
    "build web": "built web",
    "ship api to staging": "shipped api to staging",
    "release version=1.2": "released version=1.2",
}

FRAMES = {
    "negation": (
        "don't {do}", "Don’t {do} yet", "dont {do}", "please do not {do}", "never {do}",
        "no need to {do}", "no {do}", "you shouldn't {do}", "can you not {do}",
        "I'd rather you didn't {do}", "do not, for any reason, {do}", "under no circumstances {do}",
        "{do}. Actually, don't.", "{do} - no wait", "{do}... just kidding", "{do}, never mind",
        "{do}, but not yet", "{do} NOT", "{do}? No.", "{do} (scratch that)",
        "{do} is a bad idea", "{do} is not what I want",
    ),
    "condition": (
        "if CI passes, {do}", "if CI passes then {do}", "once Ana agrees, {do}",
        "when the PR merges {do}", "tomorrow, {do}", "after lunch {do}", "{do} if CI passes",
        "{do}, if that's ok with Ana", "{do} unless he is away", "{do} once the PR is merged",
        "{do} when I say so", "{do} after the deploy", "{do} as soon as QA signs off",
        "{do} provided the tests are green", "{do} assuming nobody objects", "{do} pending review",
        "{do} tomorrow", "{do} later", "{do} on Monday", "{do} at 5pm", "{do} in 10 minutes",
        "{do} next week", "{do} every morning", "{do} on approval", "{do} should the build pass",
        "{do}. Only if it is really fixed.", "{do}, but wait for Ana", "{do} (if CI is green)",
        "{do} as long as it is safe", "maybe {do}", "{do} maybe",
    ),
    "quotation": (
        '"{do}"', "“{do}”", "'{do}'", "`{do}`", "> {do}", "&gt; {do}", "```\n{do}\n```", "~{do}~",
        'Bo said "{do}"', "Bo: {do}", "the docs say to type {do}", "for example: {do}",
        "{do}, said Bo", "{do} is what Bo wrote", "{do} <- that's the syntax",
    ),
    "question": (
        "{do}?", "should I {do}?", "should we {do}", "did you {do}?", "why did you {do}",
        "how do I {do}?", "can I {do}?", "what happens if I {do}?", "is it safe to {do}?",
        "who asked you to {do}?", "are you going to {do}?", "{do}, or not?", "{do} - good idea?",
        "do you think we should {do}?", "{do}? What would that do?", "who {did}?",
    ),
    "report": (
        "I {did}", "Bo {did} yesterday", "we already {did}", "FYI I just {did}", "I'll {do}",
        "I'm going to {do}", "Ana will {do}", "I tried to {do}", "Bo told me to {do}",
        "let me {do}", "thanks, you {did}", "{do} didn't work",
    ),
}  # fmt: skip


def cases() -> Iterator[tuple[str, str]]:
    for kind, frames in FRAMES.items():
        for frame in frames:
            for do, did in COMMANDS.items():
                yield kind, frame.format(do=do, did=did)


def acts(reading: ParsedRequest) -> bool:
    """Under the most trusting settings: a threshold of 0, and every name matched."""
    facts = Facts(
        intent=reading.intent,
        confidence=reading.confidence,
        clarifying_question=bool(reading.question),
        action_matched=bool(reading.action),
        changes=sum(operation.effect != "read" for operation in reading.operations),
        waits=bool(reading.wait),
        stated=reading.stated,
    )
    return decide(facts, threshold=0).outcome is Outcome.ACT


def acted_on(reader: Reader, texts: list[str]) -> list[str]:
    found = (
        reader.read(ReaderInput(text=f"@Relay {text}", vocabulary=VOCABULARY)) for text in texts
    )
    return [text for text, each in zip(texts, found, strict=True) if any(map(acts, each.requests))]


def written_apart() -> list[str]:
    """Hedged messages that follow no frame."""
    lines = (Path(__file__).parent / "data" / "never_act.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line)["text"].removeprefix("@Relay ") for line in lines]


def main() -> None:
    reader = BuiltInReader()
    groups = {kind: [text for of, text in cases() if of == kind] for kind in FRAMES}
    for kind, texts in (
        {"plain": list(COMMANDS)} | groups | {"free-form": written_apart()}
    ).items():
        print(f"{kind:10} acts on {len(acted_on(reader, texts))} of {len(texts)}")


if __name__ == "__main__":
    main()
