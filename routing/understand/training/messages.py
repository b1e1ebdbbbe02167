"""Draws labelled messages from the patterns and examples, each in a made-up conversation."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from random import Random

from routing.router import Intent
from routing.understand.tagging.encoding import Setting
from routing.understand.tagging.labels import (
    INTENT_OF,
    NOT_COMMANDS,
    TICKET_WORK,
    Kind,
    Role,
    Unsupported,
)
from routing.understand.tagging.spotter import Spotter
from routing.understand.tagging.words import Word
from routing.understand.training import noise, patterns, workspaces
from routing.understand.training.markup import Label, parse
from routing.understand.vocabulary import Name, Team, Vocabulary

WORKSPACES = 60
REQUESTS = (Intent.QUESTION, Intent.CODE_TASK, Intent.PM_ACTION, Intent.RUN_ACTION)

_INTENT_OF_UNSUPPORTED = {
    Unsupported.MERGE: Intent.CODE_TASK,
    Unsupported.OPERATE: Intent.RUN_ACTION,
    Unsupported.TRACKER_SETUP: Intent.PM_ACTION,
    Unsupported.TIME_TRACKING: Intent.PM_ACTION,
}
_ASKS = re.compile(r"\?|\b(?:wh(?:at|o|ich|en|ere|y)s?|hows?|status|is there|do we)\b", re.I)
_ORDERS = re.compile(r"\b(?:list|show|find|search|pull up|look up|get|fetch)\b", re.I)
# These belong to the part that follows them.
_JOINING = re.compile(r"and|&|\+|also|then|plus|so|but|since|because|bc|cause|oh|btw|separately")


@dataclass(frozen=True)
class Source:
    """A rule of the patterns, or a file of intents/."""

    name: str
    share: float
    overheard: float = 0  # How often it comes in a thread, not addressed to Relay.
    mentions: float = 0.8  # How often "@Relay" is put in, when it is addressed.
    follows: tuple[Setting, ...] | None = None  # What Relay's last reply was, if it needs one.
    # Of intents/, whose words have no labels: the kinds that they may be of.
    kinds: tuple[Kind, ...] = ()
    intents: tuple[Intent, ...] = ()


_TICKET_WORK = (*TICKET_WORK, Kind.CANNOT, Kind.BACKGROUND)
_ASKING = (Kind.QUESTION, Kind.READ, Kind.ASKED_ABOUT, Kind.BACKGROUND)
_RUNNING = (Kind.RUN, Kind.CANNOT, Kind.BACKGROUND)
_QUIET = (Kind.ASIDE, *sorted(NOT_COMMANDS))
SOURCES = (
    Source("message", 13, 0.08),
    Source("message.written", 56, 0.08),
    Source("message.less_common", 4, 0.08),
    Source("message.plain", 2.5, 0.1, 0.6),
    Source("message.not_command", 6, 0.1),
    Source("message.question", 11, 0.12, 0.5),
    Source("message.code_task", 7, 0.12, 0.3),
    Source("message.operate", 0.4, 0.1),
    Source("message.after_tickets", 9, 0.6, follows=(Setting.SHOWED_TICKETS,)),
    Source("message.after_run", 2, 0.6, follows=(Setting.SHOWED_RUN,)),
    Source("message.after_question", 0.6, 0.5, follows=(Setting.ASKED,)),
    Source("message.after_talk", 2, 0.05, follows=()),
    Source("message.overheard", 4, 1),
    Source("message.to_someone", 3, 0.35, 0),
    Source("message.chit_chat", 1.5, 0.4, 0.3),
    Source("code_task", 5, 0.15, 0.2, None, (Kind.CODE_TASK,), (Intent.CODE_TASK,)),
    Source("question_code", 4, 0.15, 0.2, None, (Kind.QUESTION,), (Intent.QUESTION,)),
    Source("question_other", 1.5, 0.15, 0.3, None, _ASKING, (Intent.QUESTION,)),
    Source("question_general", 0.5, 0.15, 0.4, None, (Kind.QUESTION,), (Intent.QUESTION,)),
    Source("pm_action", 2.5, 0.15, 0.3, None, _TICKET_WORK, (Intent.PM_ACTION,)),
    Source("run_action", 1.8, 0.15, 0.3, None, _RUNNING, (Intent.RUN_ACTION,)),
    Source("chit_chat", 1.3, 0.4, 0.2, None, (Kind.CHIT_CHAT,), (Intent.CHIT_CHAT,)),
    Source("ignore", 2.4, 0.4, 0, None, _QUIET, (Intent.IGNORE,)),
    Source("aside", 1.3, 1, 0, None, (Kind.ASIDE,), (Intent.IGNORE,)),
    Source("follow_up", 0.5, 0.6, 0.5, (), (Kind.FOLLOW_UP,), REQUESTS),
    Source("foreign", 0.4, 0.1, 0.5, None, (Kind.FOREIGN,), tuple(Intent)),
)


@dataclass(frozen=True)
class Message:
    words: list[Word]
    labels: list[Label]  # One for each word.
    setting: Collection[Setting]
    intents: Collection[Intent]  # Any of them is right.
    source: Source


class Writer:
    def __init__(self, seed: int, *, held_out: bool = False) -> None:
        self._random = random = Random(seed)
        rules = patterns.load()
        if held_out:
            rules |= patterns.load(held_out=True)
        self._expander = patterns.Expander(rules, random, self._name)
        self._vocabulary = Vocabulary()
        self._workspaces = {
            "plain": [workspaces.made_up(random) for _ in range(WORKSPACES)],
            "operate": [workspaces.made_up(random, can_operate=True) for _ in range(5)],
            "intents": [_with_example_names(workspaces.made_up(random)) for _ in range(10)],
        }
        self._spotters = {one: Spotter(one) for some in self._workspaces.values() for one in some}
        self._unlabelled = {
            source.name: [
                line.replace("\\n", "\n")
                for line in (patterns.FOLDER / f"intents/{source.name}.txt")
                .read_text("utf-8")
                .splitlines()
                if patterns.is_held_out(line) == held_out
            ]
            for source in SOURCES
            if source.kinds
        }

    def write(self, sources: Collection[Source] = SOURCES) -> Message:
        random = self._random
        (source,) = random.choices(list(sources), [source.share for source in sources])
        family = "intents" if source.kinds else source.name.removeprefix("message.")
        self._vocabulary = random.choice(self._workspaces.get(family, self._workspaces["plain"]))
        if source.kinds:
            text = random.choice(self._unlabelled[source.name])
            labels = [Label(1, source.kinds[0], "", Role.NONE)] * len(text)
            if text.startswith("@Relay ") and source.mentions and random.random() < 0.5:
                text, labels = text[7:], labels[7:]
        else:
            text, labels = parse(self._expander.expand(source.name))
        overheard = random.random() < source.overheard and "@Relay" not in text
        if not overheard and "@Relay" not in text and random.random() < source.mentions:
            text, labels = self._with_mention(text, labels)
        text, labels = noise.mistype(text, labels, random)
        words = noise.blur(self._spotters[self._vocabulary].spot(text), labels, random)
        of_words = [labels[word.start] for word in words]
        for at in reversed(range(1, len(words) - 1)):
            if of_words[at].role is Role.NONE and _JOINING.fullmatch(words[at].spelling):
                of_words[at] = replace(of_words[at + 1], role=Role.NONE)
        intents = source.intents or _intents(text, of_words, overheard)
        return Message(words, of_words, self._setting(source, overheard), intents, source)

    def _name(self, what: str) -> str:
        if what.startswith("any_"):  # Such as {any_code_task}: a line of intents/.
            line = self._random.choice(self._unlabelled[what.removeprefix("any_")])
            return re.sub(r"@Relay,? ?|[][]", "", line)
        return workspaces.name_from(self._vocabulary, what, self._random)

    def _with_mention(self, text: str, labels: list[Label]) -> tuple[str, list[Label]]:
        """Mostly at the start; else where the request starts, or at the end."""
        place = self._random.random()
        if place < 0.04:
            return f"{text} @Relay", labels + [replace(labels[-1], role=Role.NONE)] * 7
        asked = (at for at, label in enumerate(labels) if label.kind is not Kind.BACKGROUND)
        at = next(asked, 0) if place < 0.5 or text.startswith(">") else 0
        name = self._random.choice(("@Relay ",) * 12 + ("@Relay, ", "Relay, ", "Relay: "))
        mention = [replace(labels[at], role=Role.NONE)] * len(name)
        return text[:at] + name + text[at:], labels[:at] + mention + labels[at:]

    def _setting(self, source: Source, overheard: bool) -> set[Setting]:
        random = self._random
        if source.follows is None and not overheard and random.random() < 0.75:
            return set()
        setting = {Setting.IN_THREAD, *([Setting.OVERHEARD] if overheard else [])}
        if source.follows is None:
            shown = (Setting.SHOWED_TICKETS, Setting.SHOWED_TICKETS, Setting.SHOWED_RUN, None, None)
            setting |= set(filter(None, [random.choice(shown)]))
        elif random.random() < 0.9:
            setting |= set(source.follows)
        if random.random() < 0.1:
            setting.add(random.choice((Setting.ASKED, Setting.SHOWED_TICKETS, Setting.SHOWED_RUN)))
        # Talk that is not for Relay is likelier once others have spoken.
        quiet = source.name in ("message.overheard", "aside", "ignore")
        if random.random() < (0.8 if quiet else 0.35):
            setting.add(Setting.AMONG_OTHERS)
        if random.random() < (0.4 if Setting.AMONG_OTHERS in setting else 0.85):
            setting.add(Setting.AFTER_RELAY)
        return setting


def _with_example_names(vocabulary: Vocabulary) -> Vocabulary:
    return replace(
        vocabulary,
        teams=(Team("Engineering", "ENG"), *vocabulary.teams),
        repos=(Name("api"), Name("web"), *vocabulary.repos[:2]),
        people=("Ana", "Bo", "Kai", "Lena", "Marco", "Priya", *vocabulary.people),
    )


def _intents(text: str, labels: list[Label], overheard: bool) -> Collection[Intent]:
    for label in labels:
        if label.kind is Kind.READ:
            asks = _ASKS.search(text) and not _ORDERS.search(text)
            return [Intent.QUESTION if asks else Intent.PM_ACTION]
        if label.kind is Kind.CANNOT and label.topic in _INTENT_OF_UNSUPPORTED:
            return [_INTENT_OF_UNSUPPORTED[Unsupported(label.topic)]]
        if label.kind in (Kind.CANNOT, Kind.FOLLOW_UP):
            return REQUESTS
        if label.kind is Kind.ASKED_ABOUT and overheard:
            return [Intent.QUESTION, Intent.IGNORE]
        if label.kind in INTENT_OF:
            return [INTENT_OF[label.kind]]
    return [Intent.IGNORE]
