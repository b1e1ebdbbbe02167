"""One change to one field: from the author's words to the ticket as it would then be."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from integrations.errors import Permanent
from integrations.operations import ChangeMode, FieldChange, Selection
from integrations.ticket_fields import FIELDS, TicketField, ValueType
from integrations.tracker import TICKET_KEY, Named, Priority, Ticket, identities, items
from routing import dates
from routing.handlers.tickets import drafting, markup, wording
from routing.handlers.tickets.asking import Unclear, Unknown, ask, squashed
from routing.handlers.tickets.gateways import Found
from routing.handlers.tickets.selecting import Selector
from routing.handlers.tickets.steps import NEW
from routing.handlers.tickets.thread import turns_before_request
from routing.handlers.tickets.values import NOTHING, PRIORITY_NAMES, Values
from routing.understand.types import RELAY

# "Move it to Checkout" does not say which of these it is about.
DESTINATIONS = ("status", "assignee", "cycle", "project", "team")
BY_URGENCY = sorted(Priority, key=lambda level: level.urgency)
CLEARED: dict[ValueType, Any] = {
    ValueType.TEXT: "",
    ValueType.PRIORITY: Priority.NONE,
    ValueType.FLAG: False,
}


@dataclass(frozen=True)
class Changed:
    field: TicketField
    after: Ticket
    shown: Sequence[tuple[str, str]]  # Fields and values, as `relay route` prints them.


@dataclass
class Changer:
    selector: Selector
    target: Found

    @property
    def ticket(self) -> Ticket:
        return self.target.ticket

    @property
    def name(self) -> str:
        return "the new ticket" if self.ticket.id.startswith(NEW) else self.ticket.key

    @property
    def values(self) -> Values:
        return self.selector.values(self.selector.gateway_of(self.target))

    def apply(self, change: FieldChange) -> Changed:
        """Raises Unclear with a question, or Permanent with why it cannot be done."""
        if change.field not in FIELDS:
            raise Permanent(f"I can't change a ticket's {change.field}.")
        try:
            return self._apply(FIELDS[change.field], change.mode, change.value)
        except Unknown:
            is_move = change.field in DESTINATIONS and change.mode == "set"
            for name in DESTINATIONS if is_move and isinstance(change.value, str) else ():
                with suppress(Unclear, Permanent):
                    changed = self._apply(FIELDS[name], "set", change.value)
                    self.selector.guesses.append(str(change.value))
                    return changed
            raise

    def _apply(self, row: TicketField, mode: ChangeMode, said: str | Selection) -> Changed:
        if mode not in row.modes:
            mode = self._nearest_mode(row, mode)
        if mode == "remove" and not said and row.type is ValueType.PERSON:
            mode = "clear"
        held = getattr(self.ticket, row.attribute)
        if mode == "clear":
            new = () if row.several else CLEARED.get(row.type)
            return self._changed(row, new, removed=items(held))
        if row.type is ValueType.FLAG:
            return self._changed(row, True)
        if mode in ("raise", "lower"):
            return self._changed(row, self._shifted(row, 1 if mode == "raise" else -1, str(said)))
        given = self._read(row, said)
        if mode == "remove":
            return self._without(row, given)
        if row.several:
            if mode == "set" and given and len(held) > 1:  # They may have meant "as well".
                self.selector.guesses.append(str(said))
            kept = held if mode == "add" else ()
            new = (*kept, *(one for one in given if not identities(one) & identities(kept)))
            return self._changed(row, new, added=given)
        if len(given) > 1:
            raise Permanent(f"A ticket has only one {row.label.removesuffix(' of')}.")
        new = given[0] if given else CLEARED.get(row.type)
        if mode == "add":
            new = f"{held}\n\n{new}".strip()
        return self._changed(row, new, added=given)

    def _nearest_mode(self, row: TicketField, mode: ChangeMode) -> ChangeMode:
        """To add a ticket to a cycle is to set its cycle, and to remove it is to clear that."""
        if mode in ("set", "add"):
            return row.modes[0]
        if mode == "remove" and "clear" in row.modes:
            return "clear"
        raise Permanent(f"I can't {mode} a ticket's {row.label}.")

    def _without(self, row: TicketField, unwanted: Sequence[Any]) -> Changed:
        held = getattr(self.ticket, row.attribute)
        kept = tuple(one for one in held if not identities(one) & identities(tuple(unwanted)))
        if row.type is ValueType.PERSON and unwanted and kept == held:
            raise Permanent(f"{self.name} is not assigned to {unwanted[0].name}.")
        return self._changed(row, kept, removed=unwanted)

    def _changed(
        self, row: TicketField, new: Any, *, added: Sequence[Any] = (), removed: Sequence[Any] = ()
    ) -> Changed:
        if row.type is ValueType.LABEL:
            shown = [("add_label", one.name) for one in added]
            shown += [("remove_label", one.name) for one in removed]
        elif row.type is ValueType.PERSON or not row.several:
            value = added[0] if added and row.type is ValueType.TEXT else new
            shown = [(row.name, wording.for_scripts(value, is_markdown=row.name == "description"))]
        else:
            shown = [(row.name, wording.for_scripts(one)) for one in added or [None]]
        return Changed(row, self.ticket.replace(**{row.attribute: new}), shown)

    def _shifted(self, row: TicketField, direction: int, by: str) -> Any:
        held = getattr(self.ticket, row.attribute)
        if row.type is ValueType.PRIORITY:
            if direction < 0 and held in (Priority.NONE, Priority.LOW):
                return held
            if by:  # "Raise it to high".
                with suppress(Unknown):
                    return self.values.priority(by)
            return BY_URGENCY[min(held.urgency + direction, len(BY_URGENCY) - 1)]
        if by and row.type is ValueType.NUMBER:
            return max(0.0, (held or 0) + direction * self.values.points(by))
        if not (length := dates.length(by)):  # "Push it to Friday".
            return next(iter(self._read(row, by)), None)
        if held is None:
            self.selector.guesses.append(by)
        try:
            return (held or self.values.now.date()) + length * direction
        except ValueError:
            raise Permanent("That day is not in the calendar.") from None

    def _read(self, row: TicketField, said: str | Selection) -> Sequence[Any]:
        """The values that the words stand for. None for "nobody" or "no date"."""
        if row.type is ValueType.TICKET:
            return [one.ticket.ref for one in self._other_tickets(row, said)]
        if isinstance(said, str) and self._is_a_ticket(row, said):
            said = Selection(keys=(said,))
        if isinstance(said, Selection):  # "The same priority as ENG-4".
            [other] = self.selector.select(said.model_copy(update={"one": True}))
            return items(
                getattr(self.selector.gateway_of(other).in_full(other).ticket, row.attribute)
            )
        context, team, access = self.selector.context, self.ticket.team, self.target.access
        if row.name == "title":
            return [drafting.checked_title(context, said, about=f"title:{said}")]
        words = said.strip() or self._ask_for(row)
        if row.type is ValueType.TEXT:
            return [markup.as_typed(words)]
        if "clear" in row.modes and not row.several and squashed(words) in NOTHING:
            return []
        match row.type:
            case ValueType.STATUS:
                return [self.values.new_status(words, self.ticket, access.statuses(team))]
            case ValueType.PERSON:
                return items(self.values.person(words))
            case ValueType.PRIORITY:
                return [self.values.priority(words)]
            case ValueType.DAY:
                return items(self.values.due(words))
            case ValueType.NUMBER:
                return [self.values.points(words)]
            case ValueType.LABEL:
                known = {one.id: one for one in (*self.ticket.labels, *access.labels(team))}
                return [self.values.label(words, list(known.values()), team.name)]
            case ValueType.TEAM:
                return [self.values.team(words)]
            case ValueType.LINK:
                return [self._address(words)]
        is_cycle = row.type is ValueType.CYCLE
        named = self.values.cycle(words, team) if is_cycle else self.values.project(words)
        return [Named(id=named.id, name=named.name)]

    def _is_a_ticket(self, row: TicketField, words: str) -> bool:
        """A label or a cycle can have a name that looks like a key."""
        looks_so = row.type is not ValueType.TEXT and TICKET_KEY.fullmatch(words)
        return bool(looks_so and self.values.gateway.get(words))

    def _other_tickets(self, row: TicketField, said: str | Selection) -> list[Found]:
        gateway = self.selector.gateway_of(self.target)
        here = Selector(self.selector.context, [gateway], self.selector.guesses)
        here.created = self.selector.created
        if isinstance(said, Selection):
            return here.select(said if row.several else said.model_copy(update={"one": True}))
        if said:
            return [here.ticket(said)]
        if f"ticket:{row.name}" not in here.context.answers:
            problem = f"{self.name}, {row.label}: which ticket do you mean?"
            raise ask(problem, about=f"ticket:{row.name}")
        return [here.ticket(row.name)]

    def _address(self, words: str) -> str:
        """The link in the words. For "Chen's link", the last one that was posted here."""
        context = self.selector.context
        words = context.answers.get("link", words)
        if found := markup.ADDRESS.search(words):
            return found[0]
        turns = turns_before_request(context)
        by_named = [one for one in turns if squashed(one.author.split()[0]) in squashed(words)]
        people = [one for one in turns if one.author != RELAY]
        texts = [*(one.full_text for one in by_named or people), context.original.text]
        if not (posted := markup.ADDRESS.findall("\n".join(texts))):
            raise ask(f"Which link should I attach to {self.name}?", about="link")
        self.selector.guesses.append(words)
        return str(posted[-1])

    def _ask_for(self, row: TicketField) -> str:
        """The author's answer, where the request left the value out."""
        if row.type is ValueType.LINK:
            return row.label
        if answer := self.selector.context.answers.get(row.name):
            return answer
        gateway, access, team = self.values.gateway, self.target.access, self.ticket.team
        options: dict[ValueType, Any] = {
            ValueType.STATUS: lambda: access.statuses(team),
            ValueType.PRIORITY: lambda: PRIORITY_NAMES,
            ValueType.LABEL: lambda: access.labels(team),
            ValueType.PERSON: gateway.members,
            ValueType.PROJECT: gateway.projects,
            ValueType.TEAM: gateway.teams,
            ValueType.CYCLE: lambda: [
                one for one in gateway.cycles() if team.id in one.team_ids and one.when
            ],
        }
        names = dict.fromkeys(one.name for one in options.get(row.type, tuple)())
        now = wording.value(self.ticket, row.attribute)
        question = "Which one do you mean?" if row.type is ValueType.LABEL else "What should it be?"
        raise ask(
            f"The {row.label} of {self.name} “{self.ticket.title}” is {now}. {question}",
            about=row.name,
            options=(Named(id=name, name=name) for name in names),
        )
