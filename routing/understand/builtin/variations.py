"""Rewrites examples as people vary them: politer, sloppier, or buried in background."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from routing.understand.builtin.corpus import ACTIONS, PEOPLE, VOCABULARY, Label, lines_of
from routing.understand.builtin.features import CUES
from routing.understand.types import Name, Vocabulary

TASKS = (Label.CODE_TASK, Label.PM_ACTION, Label.RUN_ACTION)
QUESTIONS = (Label.QUESTION_CODE, Label.QUESTION_OTHER)
REQUESTS = TASKS + QUESTIONS
VERBS = frozenset().union(
    *(CUES[cue] for cue in ("manage", "make", "run", "deliver", "edit", "review", "tell", "fetch"))
) - {"new", "summary", "overview", "explanation", "feedback", "deployment"}

ASKING = (
    "can you {}?", "can you {}", "could you {}?", "could you please {}", "can you please {}?",
    "please {}", "{} please", "would you {}?", "I need you to {}", "I'd like you to {}",
    "I want you to {}", "can you also {}?", "go ahead and {}", "now {}", "also {}", "just {}",
    "are you able to {}?", "any chance you could {}?", "when you get a chance, {}", "try to {}",
    "will you {}", "do you think you could {}?", "it would be great if you could {}", "help me {}",
    "{}, thanks", "{} and let me know", "{} when you can", "your job is to {}",
)  # fmt: skip
ASKING_FOR_WORK = ("let's {}", "can we {}?", "we need to {}", "you need to {}", "you should {}")
NOT_ASKING = (
    "@Ana {}", "@Bo can you {}?", "@Lena please {}", "Priya, could you {}?", "hey @Sam, {}",
    "I'll {}", "I'm going to {}", "I will {} tomorrow", "Marco is going to {}", "let me {}",
    "I asked @Relay to {}", "Bo told Relay to {}", "you can ask @Relay to {}",
    "try asking @Relay to {}", "I had @Relay {}", "maybe @Relay can {}, what do you all think?",
    "Relay tried to {} and gave up", "@Relay is supposed to {}, according to Bo",
    "@Relay didn't {} when Ana asked", "Relay managed to {}", "comment `@Relay {}` to see it work",
    "we could get @Relay to {} some day", 'I typed "@Relay {}" and it worked',
)  # fmt: skip
ASKING_ANOTHER = ("@Ana {}", "hey @Bo, {}", "Lena, {}", "hi @Tom {}")
FORBIDDING = ("don't {}", "do not {}", "please don't {} yet", "no need to {}", "let's not {}")
OPENINGS = (
    "hey", "hi,", "hello!", "ok", "ok so", "thanks!", "thanks.", "great, thanks.", "nice work.",
    "looks good.", "hmm,", "sorry,", "actually", "quick one:", "good morning,", "one more thing:",
    "perfect.", "yes,", "no,", "wait,", "btw", "cool.", "that worked, thank you.", "and",
)  # fmt: skip
CLOSINGS = ("Thanks!", "thank you", "🙏", "cc @Ana", "\n```\nlog\n```", "https://example.com/a")
OTHER_ACTIONS = (
    "deploy", "lint", "test", "tests", "smoke", "nightly", "e2e", "publish", "backup", "reindex",
    "sync-assets", "cache-warm", "db-refresh", "migrate", "rollback", "docs", "ci", "benchmark",
)  # fmt: skip
ODD_ACTIONS = ("zap", "gen_report", "bluegreen", "rotate keys", "snapshot", "warmup", "purge-cdn")
OTHER_REPOS = ("backend", "frontend", "mobile", "billing", "docs", "infra", "app", "sdk", "worker")
PAIRS = (
    ("complaint", "filing", Label.PM_ACTION),
    ("filing", "complaint", Label.PM_ACTION),
    ("complaint", Label.QUESTION_CODE, Label.QUESTION_CODE),
    (Label.QUESTION_CODE, Label.QUESTION_CODE, Label.QUESTION_CODE),
    (Label.QUESTION_CODE, "order", Label.CODE_TASK),
    ("order", Label.QUESTION_OTHER, Label.CODE_TASK),
    (Label.CHIT_CHAT, Label.CODE_TASK, Label.CODE_TASK),
    (Label.CHIT_CHAT, Label.CHIT_CHAT, Label.CHIT_CHAT),
)
_ACTION = re.compile(rf"\b(?:{'|'.join(ACTIONS)})\b")

Varied = tuple[str, Label, Vocabulary]


def with_variations(messages: Sequence[tuple[str, Label]]) -> Iterator[Varied]:
    """Each example, a variant of it, and for some requests a likeness that asks nothing."""
    random, background = Random(0), lines_of("background")
    for text, label in messages:
        yield text, label, _some_workspace(random)
        bare = text.removeprefix("@Relay ")
        is_request = label in REQUESTS and "Relay" not in bare
        is_order = is_request and bare.partition(" ")[0] in VERBS
        yield _vary(bare, label, random, background, is_order=is_order)
        frames: Sequence[str]
        if is_order and label in TASKS and not re.search(r"[.,:?\n]", bare):
            # "Don't log the token" asks for code; "don't ship" asks for nothing.
            frames = NOT_ASKING if label is Label.CODE_TASK else NOT_ASKING + 2 * FORBIDDING
            share = 0.3
        else:
            frames, share = ASKING_ANOTHER, 0.05 * is_request
        if random.random() < share:
            yield random.choice(frames).format(bare), Label.IGNORE, _some_workspace(random)
    yield from _pairs(messages, random)


def _pairs(messages: Sequence[tuple[str, Label]], random: Random) -> Iterator[Varied]:
    """Two examples as one message. A complaint implies a fix only when nothing else is asked."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for text, label in messages:
        bare = text.removeprefix("@Relay ")
        if "Relay" not in bare and "\n" not in bare and 15 < len(bare) < 120:
            opening = bare.partition(" ")[0].lower()
            kinds[label].append(bare)
            if label is Label.CODE_TASK and opening in VERBS:
                kinds["order"].append(bare)
            if label is Label.CODE_TASK and opening == "the" and VERBS.isdisjoint(bare.split()):
                kinds["complaint"].append(bare)
            if label is Label.PM_ACTION and opening in CUES["make"]:
                kinds["filing"].append(bare)
    for first, second, label in PAIRS:
        for _ in range(len(messages) // 60 if kinds[first] and kinds[second] else 0):
            text = f"{_sentence(random.choice(kinds[first]))} {random.choice(kinds[second])}"
            yield text, label, _some_workspace(random)


def _vary(
    text: str, label: Label, random: Random, background: list[str], *, is_order: bool
) -> Varied:
    vocabulary = _some_workspace(random)
    if label is Label.RUN_ACTION and random.random() < 0.4:
        action = random.choice(ODD_ACTIONS + OTHER_ACTIONS)
        text = _ACTION.sub(action, text, count=1)
        vocabulary = replace(vocabulary, actions=(*vocabulary.actions, Name(action)))
    if is_order and random.random() < 0.6:
        text = random.choice(ASKING + ASKING_FOR_WORK * (label in TASKS)).format(text)
    if random.random() < 0.5:
        text = text.rstrip("?") if text.endswith("?") else text + "?" * (label in QUESTIONS)
    if random.random() < 0.2:
        text = _misspell(text, random)
    if label in REQUESTS:
        text = _surround(text, random, background)
    elif label is Label.IGNORE and "Relay" in text and random.random() < 0.5:
        text = " ".join(random.sample([_sentence(text), random.choice(background)], 2))
    elif label is not Label.FOREIGN and random.random() < 0.4:
        text = f"{random.choice(OPENINGS[:5])} {text}"
    if label is not Label.IGNORE and "Relay" not in text and random.random() < 0.15:
        text = f"{text} @Relay"
    return text, label, vocabulary


def _surround(text: str, random: Random, background: list[str]) -> str:
    if random.random() < 0.3:
        text = f"{random.choice(OPENINGS)} {text}"
    if random.random() < 0.4:
        mention = "@Relay " * ("Relay" not in text and random.random() < 0.5)
        before = " ".join(random.sample(background, random.choice((1, 1, 2))))
        text = f"{before} {mention}{text}"
    elif "Relay" not in text and random.random() < 0.05:
        text = random.choice(("@Relay @{} {}", "@{} @Relay {}")).format(random.choice(PEOPLE), text)
    if random.random() < 0.3:
        text = f"{_sentence(text)} {random.choice(random.choice((background, CLOSINGS)))}"
    return text


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _misspell(text: str, random: Random) -> str:
    words = [word for word in re.findall(r"[A-Za-z]{4,}", text) if word != "Relay"]
    if not words:
        return text
    word = random.choice(words)
    at = random.randrange(1, len(word) - 1)
    slip = random.choice((word[at + 1] + word[at], word[at + 1], word[at] + word[at : at + 2]))
    return text.replace(word, word[:at] + slip + word[at + 2 :], 1)


def _some_workspace(random: Random) -> Vocabulary:
    """Names differ from example to example, so that the head learns how far to trust a name."""
    return _workspace(random.randrange(50))


@cache
def _workspace(seed: int) -> Vocabulary:
    random = Random(seed)
    return Vocabulary(
        repos=(*VOCABULARY.repos, *map(Name, random.sample(OTHER_REPOS, 2))),
        actions=tuple(map(Name, (*random.sample(ACTIONS, 4), *random.sample(OTHER_ACTIONS, 4)))),
        people=PEOPLE,
    )
