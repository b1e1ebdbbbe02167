"""Which tickets the author's words mean, as far as the message and the thread can tell."""

from dataclasses import dataclass, field

from integrations.operations import Condition, FieldChange, Selection
from routing.understand.assembly import english
from routing.understand.assembly.clauses import CHILD, ParsedClause, names_in, spellings_of
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.references import references
from routing.understand.tagging.types import Phrase
from routing.understand.tagging.words import NameType, Word

_THROUGH = english.words("through thru to .. ... - – until")
_UNNAMING = _THROUGH | english.words("number no item")
_BLOCKERS = english.words("blocker blockers blocking blocked dependency dependencies")
_ALL = english.TICKETS | english.words("all every everything anything any whatever stuff work")
_POINTING = (
    english.OTHERS
    | english.CHILDREN
    | _BLOCKERS
    | frozenset(english.PLACES)
    | english.RELATIVES
    | english.words("only above previous list listed number created made filed mentioned middle")
    | english.words("which whichever thread")
)
# What each end of a relation is called: the ticket that is changed, and the value.
_ENDS = {
    "blocked_by": ("blocked", "blocker"),
    "blocks": ("blocker", "blocked"),
    "duplicate_of": ("duplicate", "original"),
    "parent": ("child", "parent"),
}
_MINE = Condition(field="assignee", values=("me",))
_CONDITION_OF = {
    NameType.PERSON: "assignee",
    NameType.PRIORITY: "priority",
    NameType.STATUS: "status",
    NameType.LABEL: "label",
    NameType.TEAM: "team",
}


@dataclass
class ReferenceResolver:
    thread: ThreadMemory
    subject: list[Selection] = field(default_factory=list)  # What the message last spoke of.
    named: list[str] = field(default_factory=list)  # The keys that it has given so far.
    mentioned: list[str] = field(default_factory=list)  # Those in its background.
    titles: list[str] = field(default_factory=list)  # Of the tickets that the request creates.
    _typed: str = ""  # The last of those that it gave in full.
    _described: dict[Selection, None] = field(default_factory=dict)
    _relatives: dict[str, list[Selection]] = field(default_factory=dict)

    def relate(self, tickets: list[Selection], change: FieldChange) -> None:
        """Once a message has tied two tickets, it may call one "the blocker" or "the original"."""
        if change.field in _ENDS and isinstance(change.value, Selection):
            ends = zip(_ENDS[change.field], (tickets, [change.value]), strict=True)
            self._relatives |= dict(ends)

    def of(self, phrase: Phrase, clause: ParsedClause) -> list[Selection]:
        """The words say what they are: keys, a reference, or else a description."""
        content = [word for word in english.content(phrase.words) if word.spelling not in _UNNAMING]
        numbers = content and all(word.text.isdecimal() for word in content)
        if phrase.names(NameType.TICKET) or (numbers and not spellings_of(phrase) & english.THEM):
            return [Selection(keys=self._keys(phrase, clause))]
        if keys := [key for key in references(phrase.text) if key == phrase.text.strip()]:
            return [Selection(keys=tuple(keys))]  # Of a team that Relay does not know of yet.
        if len(content) == 1 and content[0].spelling in self._relatives:
            clause.guessed = True
            return self._relatives[content[0].spelling]
        own = [w for w in content if w.spelling not in _POINTING and NameType.NUMBER not in w.names]
        if new := self._among_new(phrase, own):
            clause.guessed = True
            return [Selection(new=new)]
        if not own:
            return self._referred(phrase, clause)
        listed, one = tuple(self.thread.listed), not _is_plural(phrase)
        mine = (_MINE,) if phrase.words[0].spelling == "my" else ()
        if not listed and (fit := fitting(own)) and len(fit := mine + fit) > 1:
            clause.guessed = True  # "Bo's urgent ticket."
            return [Selection(conditions=fit, one=one)]
        if len(listed) > 1 and spellings_of(phrase) & {"one", "ones"} and (fit := fitting(own)):
            return [Selection(keys=listed, conditions=fit, one=one)]
        clause.guessed = True
        description = phrase.text.strip("\"“”'")
        if phrase.words[0].spelling == "my":  # A ticket shows its assignee by name.
            description = f"{self.thread.request.author}'s{description[2:]}"
        found = Selection(description=description, likely=listed, one=one)
        self._described[found] = None
        return [found]

    def excepted(self, phrase: Phrase, clause: ParsedClause) -> list[Selection]:
        """ "Except the urgent ones" needs no list to pick from."""
        if phrase.spelling in ("mine", "my own", "my ones"):
            return [Selection(conditions=(_MINE,))]
        if conditions := fitting(english.content(phrase.words)):
            return [Selection(conditions=conditions)]
        return self.of(phrase, clause)

    def unnamed(self, clause: ParsedClause, *, one: bool = False) -> list[Selection]:
        """For "it", or for no word at all."""
        if self.subject:
            clause.guessed |= one and sum(len(each.keys) or 1 for each in self.subject) > 1
            return self.subject
        if self.thread.request.in_a_ticket:
            return [Selection()]
        keys, guessed = self.thread.focus
        clause.guessed |= guessed or len(keys) > 1
        return [Selection(keys=tuple(keys), one=one and len(keys) > 1)]

    def within_sight(self, clause: ParsedClause) -> list[Selection]:
        """Under some tickets, "mine" is a part of those, and not all that the author has."""
        plural = (w for one in clause.criteria for w in one.words.words if w.spelling.endswith("s"))
        if clause.complete or clause.says(_ALL) or names_in(plural, NameType.LABEL):
            return []
        listed = self.thread.listed
        keys = tuple(listed if len(listed) > 1 else self.thread.keys)
        clause.guessed |= bool(keys)
        owned = all(one.field == "assignee" for one in clause.criteria)
        return [Selection(keys=keys)] if keys and owned else []

    def _among_new(self, phrase: Phrase, own: list[Word]) -> tuple[int, ...]:
        """Of tickets that have no key yet, "the second one" or "the Safari one"."""
        places = range(len(self.titles))
        if own:
            said = {word.spelling for word in own}
            found = [at for at in places if said <= set(self.titles[at].casefold().split())]
            return tuple(found) if len(found) == 1 else ()
        wanted = (english.PLACES.get(word.spelling) for word in phrase.words)
        return tuple(places[at] for at in wanted if at is not None and at < len(places) > 1)

    def _keys(self, phrase: Phrase, clause: ParsedClause) -> tuple[str, ...]:
        keys: list[str] = []
        through = False
        for word in phrase.words:
            if NameType.TICKET in word.names or word.text.isdecimal():
                key = word.names.get(NameType.TICKET) or self._numbered(word.text, clause)
                self.named.append(key)
                self._typed = word.names.get(NameType.TICKET, self._typed)
                keys.append(f"{keys.pop()}..{key}" if through and keys else key)
            through = word.spelling in _THROUGH
        return tuple(dict.fromkeys(keys))

    def _numbered(self, number: str, clause: ParsedClause) -> str:
        """A bare "11" is of the team just named, a ticket in the thread, or a place in a list."""
        team, dash, digits = self._typed.rpartition("-")
        if dash and digits.isdecimal() and team.isalnum():
            return f"{team}-{number}"
        listed = self.thread.listed
        place = (
            listed[int(number) - 1] if len(number) < 4 and 0 < int(number) <= len(listed) else ""
        )
        spoken = [key for key in self.thread.keys if key.endswith(f"-{number}")]
        if place and self.thread.list_is_numbered:
            clause.guessed |= any(key != place for key in spoken)
            return place
        clause.guessed |= len(spoken) > 1 or bool(place and not spoken)
        return next(iter(spoken), number)

    def _referred(self, phrase: Phrase, clause: ParsedClause) -> list[Selection]:
        said = spellings_of(phrase)
        if said & (_BLOCKERS | english.CHILDREN):
            clause.guessed = True
            relation = "blocks" if said & _BLOCKERS else "parent"
            asked_for = [] if self.subject else self.thread.last_selections
            same = [one for one in asked_for if [c.field for c in one.conditions] == [relation]]
            return same[:1] or [related(relation, self.unnamed(clause), one=not _is_plural(phrase))]
        if {"its", "parent"} <= said:
            clause.guessed = True
            return [related(CHILD, self.unnamed(clause, one=True))]
        own = list(dict.fromkeys(self.named))
        if "both" in said and self._described and len(own) + len(self._described) == 2:
            return [*(Selection(keys=(key,)) for key in own), *self._described]
        pool = own if len(own) > 1 else self.thread.listed
        places = [english.PLACES[w.spelling] for w in phrase.words if w.spelling in english.PLACES]
        if places and len(pool) < 2 and len(set(self.mentioned)) > 1:
            clause.guessed, pool = True, list(dict.fromkeys(self.mentioned))
        if places and len(pool) < len(self.thread.keys) and len(pool) < 2:
            clause.guessed, pool = True, self.thread.keys[::-1]  # They came up one at a time.
        count = next(
            (int(n) for n in phrase.names(NameType.NUMBER) if n.isdecimal() and n != "1"), 0
        )
        if places[1:] == [-1] and said.isdisjoint(english.AND | {","}):  # "The second to last."
            clause.guessed, places = True, [-1 - places[0]]
        if places and count:
            keys = pool[:count] if places[0] == 0 else pool[-count:]
        elif places or "middle" in said:
            places = places or [len(pool) // 2]
            keys = [pool[at] for at in places if -len(pool) <= at < len(pool)]
            if len(keys) < len(places):
                return [Selection(description=phrase.text, likely=tuple(pool), one=True)]
            self.named += keys[: len(own) < 1]
        elif said & (english.OTHERS | english.RELATIVES):
            clause.guessed = True
            taken = {*own, *(key for each in self.subject for key in each.keys)}
            pool = self.thread.listed if len(self.thread.listed) > 1 else self.thread.keys
            if any(each.conditions for each in self.subject):  # "The urgent one..., the other..."
                return [Selection(keys=tuple(pool), excluding=tuple(self.subject))]
            keys = [key for key in pool if key not in (taken or self.thread.focus[0])] or pool
        elif not (count or _is_plural(phrase)):
            return self.unnamed(clause, one=True)
        elif self.subject and count == len(self.thread.listed) > len(
            own
        ):  # "The first two..., all three."
            clause.guessed, keys = True, self.thread.listed
        elif self.subject and (len(own) < 2 or not self.subject[0].keys):
            return self.subject
        else:
            keys = self._several(own)
            if len(keys) < len(self.thread.keys) == (count or 2 * ("both" in said)) and not own:
                clause.guessed, keys = True, self.thread.keys  # They came up over several turns.
            clause.guessed |= len(keys) != (count or (2 if "both" in said else len(keys)))
        return [Selection(keys=tuple(keys), one=not (count or places or _is_plural(phrase)))]

    def _several(self, own: list[str]) -> list[str]:
        latest = [key for each in self.subject for key in each.keys] or self.thread.focus[0]
        return latest if len(latest) > 1 else own or self.thread.listed


def related(relation: str, to: list[Selection], *, one: bool = False) -> Selection:
    """The tickets whose parent, say, is one of these."""
    return Selection(conditions=(Condition(field=relation, values=words_for(to)),), one=one)


def words_for(selections: list[Selection]) -> tuple[str, ...]:
    """A condition names tickets by their keys, or by a description."""
    return tuple(words for each in selections for words in each.keys or (each.description or "it",))


def fitting(words: list[Word]) -> tuple[Condition, ...]:
    """The conditions that the words stand for, if every one of them is a name."""
    kinds = [next((kind for kind in _CONDITION_OF if kind in word.names), None) for word in words]
    conditions = (
        Condition(field=_CONDITION_OF[kind], values=(word.names[kind],))
        for word, kind in zip(words, kinds, strict=True)
        if kind
    )
    return tuple(dict.fromkeys(conditions)) if all(kinds) else ()


def _is_plural(phrase: Phrase) -> bool:
    plural = english.THEM | english.TICKETS | {"others", "rest", "blockers", "dependencies"}
    children = spellings_of(phrase) & english.CHILDREN - {"subtask", "sub-issue"}
    return bool(spellings_of(phrase) & plural or children)
