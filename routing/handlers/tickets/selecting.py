"""Which tickets a selection means."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from integrations.errors import NotFound, Permanent
from integrations.operations import Condition, Selection
from integrations.tracker import Named, Query, Ticket
from routing.handlers.tickets import similarity, thread
from routing.handlers.tickets.asking import Unknown, ask
from routing.handlers.tickets.conditions import QueryBuilder, says_whether_open
from routing.handlers.tickets.finding import WHICH, Finder, Search, names_tracker
from routing.handlers.tickets.gateways import Found, Hits, TrackerGateway
from routing.handlers.tickets.steps import MAX_STEPS, TOO_MANY
from routing.understand.types import RELAY

_A_KNOWN_TICKET = re.compile(r"\b(?:that|the) (?:ticket|issue)\b", re.IGNORECASE)


@dataclass
class Selector(Finder):
    created: dict[int, Found] = field(default_factory=dict)  # Stand-ins for the new tickets.

    def select(self, wanted: Selection, *, is_open: bool | None = True) -> list[Found]:
        """`is_open` is the state of the tickets that a filter means if it names none."""
        found = self._before_exceptions(wanted, is_open)
        for unwanted in wanted.excluding:
            left_out = {one.ticket.id for one in self._among(found, unwanted)}
            found = [one for one in found if one.ticket.id not in left_out]
        if not found:
            raise Permanent("No ticket fits that.")
        if wanted.one and len(found) > 1:
            return self.answered(_words(wanted)) or [self.one_of(found, _words(wanted))]
        return found

    def searches(
        self, conditions: Sequence[Condition], among: Sequence[TrackerGateway] = ()
    ) -> tuple[list[Search], list[str]]:
        """The queries for each tracker that knows the names, and the conditions in words."""
        gateways, rest = among or self.gateways, []
        for condition in conditions:
            if condition.field == "team" and names_tracker("".join(condition.values)):
                gateways = [self.gateway(condition.values[0])]
            else:
                rest.append(condition)
        searches: list[Search] = []
        understood: list[str] = []
        unknown = []
        for gateway in gateways:
            builder = QueryBuilder(self.values(gateway), partial(self._ticket_in, gateway))
            try:
                searches += [(gateway, query) for query in builder.queries(rest)]
                understood = understood or builder.understood
            except Unknown as error:
                unknown.append(error)
        if not searches:
            raise unknown[0]
        return searches, understood

    def _before_exceptions(self, wanted: Selection, is_open: bool | None) -> list[Found]:
        if wanted.is_empty:
            return self.answered("") or [self._of_thread()]
        if wanted.keys or wanted.new:
            if not self.created.keys() >= set(wanted.new):
                raise Permanent("That ticket is not being created.")
            named = self.keys(wanted.keys) + [self.created[index] for index in wanted.new]
            narrowing = Selection(description=wanted.description, conditions=wanted.conditions)
            return named if narrowing.is_empty else self._among(named, narrowing)
        if wanted.description:
            if answered := self.answered(wanted.description):
                return answered
            about, (searches, _) = f"ticket:{wanted.description}", self.searches(wanted.conditions)
            return self.described(
                wanted.description, searches, about=about, likely=wanted.likely, is_open=is_open
            )
        return self._all_that_fit(wanted.conditions, is_open)

    def _all_that_fit(self, conditions: Sequence[Condition], is_open: bool | None) -> list[Found]:
        if is_open is not None and not says_whether_open(conditions):
            state = Condition(field="status", values=("open" if is_open else "closed",))
            conditions = (state, *conditions)
        searches, understood = self.searches(conditions, self.by_default(self.gateways))
        hits = Hits()
        for gateway, query in searches:
            hits |= gateway.select(query, limit=MAX_STEPS)
        if hits.cut:
            raise Permanent(TOO_MANY)
        if hits.partial:
            raise Permanent("There are too many tickets to find all that fit. Please name a list.")
        if not hits.found:
            raise Permanent(f"No ticket fits that ({', '.join(understood)}).")
        by_words = any(one.field == "text" for one in conditions)
        if by_words or len({self.gateway_of(one).service for one in hits.found}) > 1:
            self.guesses.append(", ".join(understood))
        return list(hits.found)

    def _among(self, pool: Sequence[Found], wanted: Selection) -> list[Found]:
        """Those of the pool that the selection means."""
        if wanted.keys or wanted.new or wanted.is_empty:
            return self.select(wanted)
        if wanted.conditions and pool:
            gateways = list({id(one): one for one in map(self.gateway_of, pool)}.values())
            ids = [one.ticket.id for one in pool]
            hits = Hits()
            for gateway, query in self.searches(wanted.conditions, gateways)[0]:
                hits |= gateway.select(query.where("id", *ids), limit=len(ids))
            fitting = {one.id for one in hits.tickets}
            pool = [one for one in pool if one.ticket.id in fitting]
        if not (wanted.description and pool):
            return list(pool)
        self.guesses.append(wanted.description)
        best = similarity.leaders(similarity.ranked(wanted.description, pool, is_open=None))
        if len(best) == 1 or (best and not wanted.one):
            return best
        answered = self.answered(wanted.description)
        return answered or [self.one_of(best or pool, wanted.description, is_sure=bool(best))]

    def _of_thread(self) -> Found:
        """What "it" means when nothing in the request says."""
        if "ticket:" in self.context.answers:
            return self.ticket("")
        if home_id := thread.home_ticket_id(self.context):
            gateway = self.gateway(self.context.thread.channel.source)
            for access in gateway.accesses:
                with gateway.using(access), suppress(NotFound):
                    return Found(access, access.tracker.get(home_id))
            raise Permanent(f"I can no longer see this ticket in {gateway.name}.")
        keys = thread.last_spoken_of(self.context, self.may_be_a_ticket)
        if len(keys) == 1:
            return self.ticket(keys[0])
        if not keys and (hit := self._talked_about()):
            return hit
        raise ask(WHICH, about="ticket:", options=(Named(id=key, name=key) for key in keys))

    def _talked_about(self) -> Found | None:
        """The one ticket that the message, or else a recent turn, is plainly about."""
        turns = [one for one in thread.turns_before_request(self.context) if one.author != RELAY]
        texts = [self.context.original.text, *(one.text for one in turns[:-4:-1])]
        is_filed = _A_KNOWN_TICKET.search(texts[0])  # Then one of them must be meant.
        pool = Hits()
        for gateway in self.gateways:
            pool |= similarity.candidates(gateway, " ".join(texts), Query())
        for text in texts:
            if hit := similarity.spoken_of(text, pool.found, min_words=0 if is_filed else 2):
                self.guesses.append(text)
                return hit
        return None

    def _ticket_in(self, gateway: TrackerGateway, words: str) -> Ticket:
        if not words:
            return self._of_thread().ticket
        return self.ticket(words, [gateway]).ticket


def _words(wanted: Selection) -> str:
    values = (value for one in wanted.conditions for value in one.values or (one.field,))
    return wanted.description or " ".join([*wanted.keys, *values, "one"])
