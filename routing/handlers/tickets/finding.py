"""Finding a tracker by name, and single tickets by id, link, number or description."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

from integrations.errors import Permanent
from integrations.tracker import TICKET_KEY, Named, Query
from routing.handlers.context import HandlerContext
from routing.handlers.tickets import similarity, thread
from routing.handlers.tickets.asking import Unclear, Unknown, ask, by_name, choose, squashed
from routing.handlers.tickets.gateways import Found, Hits, TrackerGateway, locate
from routing.handlers.tickets.steps import MAX_STEPS, TOO_MANY
from routing.handlers.tickets.values import Values, fitting_teams
from routing.services import registry
from routing.understand.references import references

MAX_LIKELY_FETCHED = 10
MAX_PREFIXES_TRIED = 5
WHICH = "Which ticket do you mean?"

_IN_TRACKER = re.compile(r"(.+) (?:in|on|from) ([\w ]{1,20})", re.I)
_SPACED_KEY = re.compile(r"([a-z]{2,10})(?: |[‐‑–—_])?(\d{1,9})", re.I)
_KEY_IN_LINK = re.compile(rf"/issue/({TICKET_KEY.pattern})\b")
_RANGE = re.compile(
    r"((?:[a-z]\w{0,9}-)?)(\d{1,9}) ?(?:\.{2,3}|[-–]|to|through|thru) ?(?:\1)?(\d{1,9})", re.I
)

Search = tuple[TrackerGateway, Query]


@dataclass
class Finder:
    context: HandlerContext
    gateways: Sequence[TrackerGateway]
    guesses: list[str] = field(default_factory=list)  # Words whose meaning is only likely.
    _fetched: dict[tuple[str, str], Found | None] = field(default_factory=dict)

    def values(self, gateway: TrackerGateway) -> Values:
        return Values(self.context, gateway, self.guesses)

    def gateway_of(self, found: Found) -> TrackerGateway:
        return locate(self.gateways, found.access.connection.pk)[0]

    def gateway(self, team: str = "", among: Sequence[TrackerGateway] = ()) -> TrackerGateway:
        """The tracker that is named, or has that team, or is the channel's default."""
        gateways = among or self.gateways
        remote = registry.remote_trackers()
        if squashed(team) in remote and gateways[0].service in remote:
            return self._choose_tracker(team, gateways)
        if len(gateways) > 1 and team:
            having = [one for one in gateways if fitting_teams(team, list(one.teams()))]
            gateways = having or gateways
        gateways = self.by_default(gateways)
        return self._choose_tracker("", gateways) if len(gateways) > 1 else gateways[0]

    def by_default(self, gateways: Sequence[TrackerGateway]) -> Sequence[TrackerGateway]:
        default = self.context.thread.channel.default_tracker
        return [one for one in gateways if one.service == default] or gateways

    def ticket(self, words: str, among: Sequence[TrackerGateway] = ()) -> Found:
        """By its id or link, or failing that by description."""
        hits = self.tickets_called(words, among)
        having = [self.gateway_of(one) for one in hits]
        return hits[having.index(self.gateway(among=having))]

    def tickets_called(self, words: str, among: Sequence[TrackerGateway] = ()) -> list[Found]:
        """Two trackers can each have a ticket with the same id."""
        about, gateways = f"ticket:{words}", among or self.gateways
        said = self.context.answers.get(about, words).strip(" \n.,!?\"'`*<>“”‘’")
        if len(several := references(said)) > 1:
            options = (Named(id=key, name=key) for key in several)
            raise ask(f"That has to be one ticket. {WHICH}", about=about, options=options)
        named = _IN_TRACKER.fullmatch(said)
        if named and squashed(named[2]) in registry.remote_trackers():
            said, gateways = named[1], [self.gateway(named[2])]
        elif len(gateways) > 1 and said.casefold() not in self.context.original.text.casefold():
            said = thread.last_link(self.context, said) or said
        spellings = [said, said.removeprefix("#")]
        if spaced := _SPACED_KEY.fullmatch(said):
            spellings.insert(0, f"{spaced[1]}-{spaced[2]}")
        if (linked := _KEY_IN_LINK.search(said)) and gateways[0].accesses[0].is_sample:
            spellings.append(linked[1])
            self.guesses.append(said)
        if spellings[-1].isdecimal() and (hit := self._numbered(spellings[-1], gateways)):
            return [hit]
        for spelling in dict.fromkeys(spellings):
            if hits := [hit for one in gateways if (hit := self._get(one, spelling))]:
                return hits
        if references(said) or any(gateway.recognizes(said) for gateway in gateways):
            places = " or ".join(gateway.name for gateway in gateways)
            raise ask(f"I can't find {said} in {places}. {WHICH}", about=about, error=Unknown)
        searches = [(gateway, Query()) for gateway in gateways]
        return [self.one_of(self.described(said, searches, about=about), words)]

    def keys(self, keys: Sequence[str]) -> list[Found]:
        found: list[Found] = []
        for key in keys:
            if not (ends := _RANGE.fullmatch(key.strip())):
                found.append(self.ticket(key))
                continue
            numbers = range(int(ends[2]), int(ends[3]) + 1)
            if len(numbers) > MAX_STEPS:
                raise Permanent(TOO_MANY)
            for number in numbers:
                with suppress(Unknown):  # A range may have gaps.
                    found.append(self.ticket(f"{ends[1]}{number}"))
        return list((Hits() | Hits(found)).found)

    def may_be_a_ticket(self, words: str) -> bool:
        """Whether it is one of a tracker's ids, and not like "iOS-17"."""
        prefix = words.rpartition("-")[0].upper()
        return any(
            prefix in {team.key.upper() for team in gateway.teams() if team.key}
            or self._get(gateway, words)
            for gateway in self.gateways
        )

    def described(
        self,
        description: str,
        searches: Sequence[Search],
        *,
        about: str,
        likely: Sequence[str] = (),
        is_open: bool | None = True,
    ) -> list[Found]:
        hits = Hits()
        for gateway, query in searches:
            hits |= similarity.candidates(gateway, description, query)
        unseen = [key for key in likely if key not in {one.key for one in hits.tickets}]
        for key, (gateway, query) in product(unseen[:MAX_LIKELY_FETCHED], searches):
            if (hit := self._get(gateway, key)) and query.fits(hit.ticket):
                hits |= Hits([hit])
        scored = similarity.ranked(description, hits.found, is_open=is_open)
        # One that was just shown is meant, unless another holds more of the words.
        most = max((one.words for one in scored), default=0)
        shown = [one for one in scored if one.found.ticket.key in likely and one.words >= most / 2]
        best = similarity.leaders(shown) or similarity.leaders(scored)
        if not best:
            raise ask(f"I found no ticket for “{description}”. {WHICH}", about=about, error=Unknown)
        self.guesses.append(description)
        if len(best) > 1 and not similarity.hold_the_words(description, Hits(best).tickets):
            raise _which(best, about)
        return best

    def one_of(self, found: Sequence[Found], words: str, *, is_sure: bool = True) -> Found:
        if len(found) == 1 and is_sure:
            return found[0]
        raise _which(found, f"ticket:{words}")

    def answered(self, words: str) -> list[Found]:
        """The tickets that the author gave, if Relay has asked which one these words mean."""
        if (answer := self.context.answers.get(f"ticket:{words}")) is None:
            return []
        return self.keys(named) if len(named := references(answer)) > 1 else [self.ticket(words)]

    def _numbered(self, number: str, gateways: Sequence[TrackerGateway]) -> Found | None:
        """A bare number has the prefix last used in the conversation, or else a team's."""
        said = thread.keys_said(self.context)
        keys = [key for key in said if key.endswith(f"-{number}")]
        keys += [f"{key.rpartition('-')[0]}-{number}" for key in said]
        for gateway in gateways:
            teams = list(gateway.teams())
            default = fitting_teams(self.context.thread.channel.default_team, teams)
            keys += [f"{team.key}-{number}" for team in (*default, *teams) if team.key]
        keys = list(dict.fromkeys(key.upper() for key in keys))
        tried = product(keys[:MAX_PREFIXES_TRIED], gateways)
        hits = [hit for key, gateway in tried if (hit := self._get(gateway, key))]
        # A bare number is certain only if no other ticket or pull request could have it.
        has_pulls = self.context.workspace.repos.exclude(github="").exists()
        if len(hits) != 1 or len(keys) > MAX_PREFIXES_TRIED or has_pulls:
            self.guesses.append(number)
        return next(iter(hits), None)

    def _get(self, gateway: TrackerGateway, text: str) -> Found | None:
        if (gateway.service, text.upper()) not in self._fetched:
            self._fetched[gateway.service, text.upper()] = gateway.get(text)
        return self._fetched[gateway.service, text.upper()]

    def _choose_tracker(self, named: str, gateways: Sequence[TrackerGateway]) -> TrackerGateway:
        chosen = choose(
            "tracker",
            named,
            [Named(id=gateway.service, name=gateway.name) for gateway in gateways],
            fitting=lambda words, options: by_name(words, options) if words else options,
            answers=self.context.answers,
            guesses=self.guesses,
        )
        return next(gateway for gateway in gateways if gateway.service == chosen.id)


def names_tracker(words: str) -> bool:
    return squashed(words) in registry.trackers()


def _which(found: Sequence[Found], about: str) -> Unclear:
    options = (Named(id=one.key, name=f"{one.key} {one.title}") for one in Hits(found).tickets)
    return ask(WHICH, about=about, options=options)
