"""Finds the workspace's own names in a message, and dates, numbers and links."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from routing.understand.references import references
from routing.understand.tagging import shapes
from routing.understand.tagging.pieces import MAX_WORD_LENGTH, is_known, work_words
from routing.understand.tagging.words import Form, NameType, Word, split
from routing.understand.vocabulary import Name, Vocabulary

MAX_WORDS_IN_A_NAME = 30
MAX_WORDS_APART = 4
MIN_LETTERS_TO_MEND = 4
LETTERS_OF_A_SHORT_CHOICE = (4, 5)  # "prod" for production, but not "product".

_PRIORITIES = {
    "urgent": "urgent urgents urgently p0 p0s critical highest",
    "high": "high p1 p1s hi-pri hi-prio high-pri high-prio high-priority",
    "medium": "medium p2 p2s med mid normal medium-priority",
    "low": "low p3 p3s p4 lowest minor low-pri low-prio low-priority",
}
# Other ways to say a status, for workspaces that have it.
_STATUSES = {
    "inprogress": ("wip", "progress", "in prog"),
    "inreview": ("review", "code review"),
    "canceled": ("cancelled",),
    "cancelled": ("canceled",),
    "todo": ("todos",),
}
_CYCLES = {
    "this": "this current active present",
    "next": "next upcoming coming following",
    "last": "last previous past prev",
}
_ENDINGS = ("s", "es", "ed", "er", "ers", "ing", "ly")
_SUBJECTS = frozenset({"i", "we", "you", "he", "she", "they", "who"})
_UNITS = frozenset({"day", "days", "week", "weeks", "point", "points", "pt", "pts", "hours"})


def spot(message: str, vocabulary: Vocabulary) -> list[Word]:
    """The message's words, each with the types of name that it could be."""
    return _spotter(vocabulary).spot(message)


@lru_cache(maxsize=64)
def _spotter(vocabulary: Vocabulary) -> "Spotter":
    return Spotter(vocabulary)


def _fold(spelling: str) -> str:
    """Without accents, hyphens or emoji, so that "to-do", "To Do" and "todo" are the same."""
    if spelling == "'s" or (spelling.isascii() and spelling.isalnum()):
        return spelling
    letters = unicodedata.normalize("NFKD", spelling)
    kept = "".join(c for c in letters if c.isalnum() or c in "+#")
    return kept if kept.strip("+#") else ""


def _key(words: list[Word]) -> str:
    return "".join(_fold(word.spelling) for word in words if Form.EMOJI not in word.forms)


def _ways_to_say(vocabulary: Vocabulary) -> Iterator[tuple[NameType, str, list[str]]]:
    """Each name with its other forms. A name's own form wins over another name's short one."""
    for name in ("Relay", *vocabulary.bot_names):
        yield NameType.RELAY, name, []
    for name in vocabulary.people:
        first = re.split(r"[\s|(,._]+", name.strip())[0]
        yield NameType.PERSON, name, [first, re.split(r"\s*[|(\[]| - ", name)[0], f"{first}s"]
    for name in vocabulary.statuses:
        yield NameType.STATUS, name, list(_STATUSES.get(_key(split(name)), ()))
    for name in vocabulary.labels:
        last = re.split(r"[:/]\s*", name)[-1]
        forms = [last + ending for ending in ("", "s", "-labelled", "-labeled", "-tagged")]
        yield NameType.LABEL, name, [*forms, last.removesuffix("s")]
    for name in vocabulary.projects:
        yield NameType.PROJECT, name, [name.removesuffix("s")]
    for name in vocabulary.cycles:
        if not name.isdigit():
            yield NameType.CYCLE, name, [re.sub(r"\s*\(.*", "", name)]
    for when, ways in _CYCLES.items():
        nouns = ("sprint", "cycle", "iteration")
        yield NameType.CYCLE, f"{when} sprint", [f"{a} {b}" for a in ways.split() for b in nouns]
    for name, ways in _PRIORITIES.items():
        yield NameType.PRIORITY, name, ways.split()
    for team in vocabulary.teams:
        yield NameType.TEAM, team.name, [team.key]
    for repo in vocabulary.repos:
        yield NameType.REPO, repo.name, [*repo.aliases, repo.name.rpartition("/")[2]]
    for action in vocabulary.actions:
        names = (action.name, *action.aliases)
        forms = [form for n in names for form in (n, f"{n}s", n.removesuffix("s"), f"re{n}")]
        # "Deploy the app" and "the app deploy", for deploy-app.
        forms += [form for a, b in _pairs(action) for form in (f"{a} the {b}", f"{b} {a}")]
        yield NameType.ACTION, action.name, forms
        for choice in (choice for _, choices in action.parameters for choice in choices):
            starts = [choice[:n] for n in LETTERS_OF_A_SHORT_CHOICE]
            yield NameType.CHOICE, choice, [*starts, re.sub("ing$", "e", choice)]


def _pairs(action: Name) -> list[list[str]]:
    names = (action.name, *action.aliases)
    return [both for name in names if len(both := re.split(r"[-_ ]", name.lower())) == 2]


class Spotter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        own: dict[tuple[str, NameType], set[str]] = defaultdict(set)
        other: dict[tuple[str, NameType], set[str]] = defaultdict(set)
        self._own_words: dict[str, None] = {}
        for name_type, name, forms in _ways_to_say(vocabulary):
            words = split(name)
            self._own_words |= {word.spelling: None for word in words if word.spelling.isalpha()}
            own[_key(words), name_type].add(name)
            for form in forms:
                other[_key(split(form)), name_type].add(name)
        self._names: dict[str, dict[NameType, set[str]]] = defaultdict(dict)
        for (key, name_type), names in (other | own).items():
            if key:
                self._names[key][name_type] = names
        self._starts = {key[:n] for key in self._names for n in range(1, len(key) + 1)}
        self._verbs = defaultdict(list)  # By the noun of each action's name of two words.
        for action in vocabulary.actions:
            for verb, noun in _pairs(action):
                self._verbs[noun].append((verb, action.name))
        self._team_keys = [team.key.upper() for team in vocabulary.teams if team.key]
        keys = "|".join(map(re.escape, sorted(self._team_keys, key=len, reverse=True)))
        # With no team known, as before a tracker is connected, the shape of an id must do.
        shape = rf"({keys})[-_]?" if keys else r"((?-i:[A-Z][A-Z\d]{1,6}|[a-z]{2,5}))-"
        self._ticket = re.compile(rf"{shape}(\d{{1,9}})", re.IGNORECASE)
        self._mend = lru_cache(maxsize=4096)(self._mended)

    def spot(self, message: str) -> list[Word]:
        words = list(self._with_tickets(split(message), message))
        for word in words:
            if word.names or Form.BLOCK in word.forms:
                shapes.mark_link(word)
                continue
            shapes.mark_word(word)
            if not word.forms & {Form.MENTION, Form.CODE} and word.spelling.isalpha():
                typed, word.spelling = word.spelling, self._mend(word.spelling)
                if word.spelling != typed:
                    word.forms.add(Form.MISSPELT)
        words = self._with_names(words, message)
        self._mark_actions_said_apart(words)
        shapes.mark_phrases(words)
        return words

    def _mark_actions_said_apart(self, words: list[Word]) -> None:
        """As flush-cache is in "flush the staging cache"."""
        for at, noun in enumerate(words):
            for verb, name in self._verbs.get(noun.spelling, ()):
                starts = range(max(0, at - MAX_WORDS_APART), at)
                runs = (words[start : min(start + n, at)] for start in starts for n in (1, 2))
                for word in next(([*run, noun] for run in runs if _key(run) == verb), ()):
                    word.names.setdefault(NameType.ACTION, name)

    def _with_tickets(self, words: list[Word], message: str) -> Iterator[Word]:
        """Makes one word of each id: of "eng 4", and two of "ENG-4/ENG-5"."""
        taken = -1
        for at, word in enumerate(words):
            if at == taken:
                continue
            after = [following.spelling for following in words[at + 1 : at + 3]]
            if word.text.upper() in self._team_keys and after and _is_ticket_number(*after):
                taken, word = at + 1, _joined(words[at : at + 2], message)
                word.names[NameType.TICKET] = f"{words[at].text.upper()}-{int(after[0])}"
            ids = [] if word.names else list(self._ticket.finditer(word.text))
            if (
                not (ids or word.names)
                and word.text.isupper()
                and references(word.text) == [word.text]
            ):
                word.names[NameType.TICKET] = word.text  # Of a team that is new, or out of sight.
            if not ids or self._ticket.sub("", word.text).strip("/-") or ids[0].start():
                yield word
                continue
            for found in ids:
                start, end = word.start + found.start(), word.start + found.end()
                names = {NameType.TICKET: f"{found[1].upper()}-{int(found[2])}"}
                yield Word(found[0], start, end, found[0].lower(), names, set(word.forms))

    def _mended(self, typed: str) -> str:
        if not MIN_LETTERS_TO_MEND <= len(typed) <= MAX_WORD_LENGTH or not typed.isascii():
            return typed
        if typed in self._names or typed in self._own_words or is_known(typed):
            return typed
        if any(is_known(typed.removesuffix(ending)) for ending in _ENDINGS):
            return typed
        for known in (self._own_words, work_words()):
            near = process.extractOne(typed, known.keys(), scorer=OSA.distance, score_cutoff=1)
            if near and len(near[0]) >= MIN_LETTERS_TO_MEND:
                return near[0]
        return typed

    def _with_names(self, words: list[Word], message: str) -> list[Word]:
        folded = [_key([word]) if _may_be_in_a_name(word) else "\n" for word in words]
        found: list[tuple[int, int, NameType, set[str]]] = []
        for start in range(len(words)):
            key = ""
            for end in range(start + 1, min(start + MAX_WORDS_IN_A_NAME, len(words)) + 1):
                if (key := key + folded[end - 1]) not in self._starts:
                    break
                if folded[end - 1]:
                    found += [(start, end, *each) for each in self._names.get(key, {}).items()]
        people = {}
        for start, end, name_type, names in sorted(found, key=lambda each: each[0] - each[1]):
            run = words[start:end]
            if any(name_type in word.names for word in run) or not _fits(run, name_type, names):
                continue
            if name_type is NameType.PERSON and _is_a_verb(words, start):
                continue
            name = min(names) if len(names) == 1 else message[run[0].start : run[-1].end]
            for word in run:
                word.names[name_type] = name.removeprefix("@")
            if name_type is NameType.PERSON and len(run) > 1:
                people[start] = end
        # One word for a person, so that no date is read in "Seán | OOO until Monday".
        for start, end in sorted(people.items(), reverse=True):
            person = _joined(words[start:end], message)
            person.names[NameType.PERSON] = words[start].names[NameType.PERSON]
            words[start:end] = [person]
        for word in words:
            if Form.MENTION in word.forms and not word.names:
                if re.search(r"[./]", word.spelling) or message.startswith(
                    "/", word.end
                ):  # "@docs/setup.md" points at a file.
                    word.forms.remove(Form.MENTION)
                    word.names[NameType.PATH] = word.text[1:]
                else:
                    word.names[NameType.PERSON] = word.text[1:]
        return words


def _is_ticket_number(number: str, following: str = "") -> bool:
    return bool(re.fullmatch(r"[0-9]{1,9}", number)) and following not in _UNITS


def _may_be_in_a_name(word: Word) -> bool:
    taken = word.names.keys() & {NameType.TICKET, NameType.LINK} or Form.BLOCK in word.forms
    return not taken and word.spelling != "\n"


def _fits(run: list[Word], name_type: NameType, names: set[str]) -> bool:
    """Marks may stand inside a name only if it has them: "next, sprint" is no cycle."""
    marks = {word.text for word in run if not _fold(word.spelling) and Form.EMOJI not in word.forms}
    if any(mark not in "".join(names) for mark in marks):
        return False
    if Form.MENTION in run[0].forms:
        return name_type in (NameType.RELAY, NameType.PERSON, NameType.TEAM)
    # "Bo" has the form "bos", and "Jo" has "jos", but "Hi" must not make a person of "his".
    possessive = name_type is NameType.PERSON and run[0].spelling[:-1] in map(str.lower, names)
    return not (possessive and run[0].spelling in work_words())


def _is_a_verb(words: list[Word], at: int) -> bool:
    """A colleague may be called Will, but not in "I will take it" or "Bo will take it"."""
    if not (0 < at < len(words) - 1 and is_everyday(words[at]) and words[at + 1].text.isalpha()):
        return False
    return words[at - 1].spelling in _SUBJECTS or NameType.PERSON in words[at - 1].names


def is_everyday(word: Word) -> bool:
    """Whether it is a common word, and nothing in how it is written makes it a name."""
    return word.spelling in work_words() and not word.forms & {Form.MENTION, Form.CAPITAL}


def _joined(words: list[Word], message: str) -> Word:
    start, end = words[0].start, words[-1].end
    text = message[start:end]
    return Word(text, start, end, text.lower().removeprefix("@"), forms=set(words[0].forms))
