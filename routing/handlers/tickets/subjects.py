"""Which tracker and which ticket the author's words mean."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from integrations.errors import NotFound, Permanent
from integrations.tracker import Named, Query
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.asking import MAX_CHOICES, ask, by_name, choose, squashed
from routing.handlers.tickets.drafting import turns_before_request
from routing.handlers.tickets.gateways import Found, TrackerGateway
from routing.handlers.tickets.values import Values, fitting_teams
from routing.services import registry
from routing.understand.grammar.slots import references
from routing.understand.types import RELAY

_IT = re.compile(r"(?:it|this|that|(?:this|that|the) (?:one|ticket|issue|task|bug))?", re.I)
_THEM = re.compile(r"(?:(?:all|both) (?:of )?)?(?:them|these|those)(?: all| tickets)?|both", re.I)
_IN_TRACKER = re.compile(r" (?:in|on|from) (linear|click ?up)\Z", re.I)
_LISTED = re.compile(r"- \[?([\w-]+)(?:\]\([^)\s]*\))? “")
_FILLER = re.compile(r"\b(?:the|that|my|ticket|issue|task|bug|story|card|about|for)\b", re.I)
_SPACED_KEY = re.compile(r"([a-z]{2,10})(?: |[‐‑–—_])?(\d{1,9})", re.I)
_LINK_ADDRESS = re.compile(r"\]\([^)\s]*\)")


@dataclass
class Subjects:
    context: HandlerContext
    gateways: Sequence[TrackerGateway]
    guesses: list[str] = field(default_factory=list)  # Words whose meaning is only likely.
    _fetched: dict[tuple[str, str], Found | None] = field(default_factory=dict)

    def gateway(self, team: str = "", among: Sequence[TrackerGateway] = ()) -> TrackerGateway:
        """The tracker that is named, or has that team, or is the channel's default."""
        gateways, channel = among or self.gateways, self.context.thread.channel
        if len(gateways) > 1 and team:
            gateways = (
                [gateway for gateway in gateways if gateway.service == squashed(team)]
                or [gateway for gateway in gateways if fitting_teams(team, list(gateway.teams()))]
                or gateways
            )
        gateways = [
            gateway for gateway in gateways if gateway.service == channel.default_tracker
        ] or gateways
        remote = registry.remote_trackers()
        if len(gateways) > 1 or (squashed(team) in remote and gateways[0].service in remote):
            named = team if squashed(team) in remote else ""
            options = [Named(id=gateway.service, name=gateway.name) for gateway in gateways]
            chosen = choose(
                "tracker",
                named,
                options,
                fitting=lambda words, all_: by_name(words, all_) if words else all_,
                answers=self.context.answers,
            )
            return next(gateway for gateway in gateways if gateway.service == chosen.id)
        return gateways[0]

    def values(self, gateway: TrackerGateway) -> Values:
        return Values(self.context, gateway, self.guesses)

    def placed(self, words: str) -> tuple[str, Sequence[TrackerGateway]]:
        """The words without a closing "in Linear", and the trackers that they leave open."""
        if named := _IN_TRACKER.search(words):
            return words[: named.start()], [self.gateway(named[1])]
        return words, self.gateways

    def ticket(self, words: str) -> Found:
        about = f"ticket:{words}"
        words, gateways = self.placed(words)
        said = self.context.answers.get(about, words).strip(" \n.,!?\"'`*<>“”‘’")
        if means_it(said) or means_them(said):
            said = self._it(about)
        spellings = [said, said.removeprefix("#")]
        if spaced := _SPACED_KEY.fullmatch(said):
            spellings.insert(0, f"{spaced[1]}-{spaced[2]}")
        for spelling in dict.fromkeys(spellings):
            hits = {
                gateway.service: hit
                for gateway in gateways
                if (hit := self._get(gateway, spelling))
            }
            if hits:
                having = [gateway for gateway in gateways if gateway.service in hits]
                return hits[self.gateway(among=having).service]
        if references(said) or any(gateway.recognizes(said) for gateway in gateways):
            places = " or ".join(gateway.name for gateway in gateways)
            raise ask(f"I can't find {said} in {places}. Which ticket do you mean?", about=about)
        return self._search(said, about, self.gateway(among=gateways))

    def listed(self) -> list[Found]:
        """The tickets in the list that Relay showed just before the request, if it did."""
        said = [turn.text for turn in turns_before_request(self.context) if turn.author == RELAY]
        lines = said[-1].splitlines() if said else []
        items = [_LISTED.match(line) for line in lines if line.startswith("- ")]
        keys = dict.fromkeys(item[1] for item in items if item) if all(items) else ()
        return [self.ticket(self._last_link(key) or key) for key in keys]

    def home(self) -> Found:
        """The ticket in whose comments the request was made."""
        gateway = self.gateway(self.context.thread.channel.source)
        for access in gateway.accesses:
            with gateway.using(access), suppress(NotFound):
                return Found(access, access.tracker.get(home_ticket_id(self.context)))
        raise Permanent(f"I can no longer see this ticket in {gateway.name}.")

    def _get(self, gateway: TrackerGateway, text: str) -> Found | None:
        if (gateway.service, text.upper()) not in self._fetched:
            self._fetched[gateway.service, text.upper()] = gateway.get(text)
        return self._fetched[gateway.service, text.upper()]

    def _search(self, words: str, about: str, gateway: TrackerGateway) -> Found:
        text = " ".join(_FILLER.sub(" ", words).split()) or words
        hits, listing = gateway.find(Query(), text, limit=MAX_CHOICES)
        if len(hits) == 1 and not listing.partial:
            self.guesses.append(words)
            return Found(hits[0].access, hits[0].access.tracker.get(hits[0].ticket.id))
        options = (Named(id=one.key, name=f"{one.key} {one.title}") for one in listing.tickets)
        problem = "" if hits else f"I found no ticket for “{words}”. "
        raise ask(f"{problem}Which ticket do you mean?", about=about, options=options)

    def _it(self, about: str) -> str:
        candidates = _last_spoken_of(self.context)
        if len(candidates) == 1:
            return self._last_link(candidates[0]) or candidates[0]
        options = (Named(id=key, name=key) for key in candidates)
        raise ask("Which ticket do you mean?", about=about, options=options)

    def _last_link(self, key: str) -> str:
        """Both trackers may have a ticket with this key. Relay's link to it says which is meant."""
        said = "\n".join(turn.text for turn in self.context.turns if turn.author == RELAY)
        links = re.findall(rf"\[{re.escape(key)}\]\(([^)\s]+)\)", said)
        known = links and any(gateway.recognizes(links[-1]) for gateway in self.gateways)
        return links[-1] if known else ""


def means_it(words: str) -> bool:
    return bool(_IT.fullmatch(words.strip()))


def means_them(words: str) -> bool:
    return bool(_THEM.fullmatch(words.strip()))


def home_ticket_id(context: HandlerContext) -> str:
    """The ticket in whose comments the request was made, if it was."""
    return (
        context.thread.external_id
        if context.thread.channel.source in registry.remote_trackers()
        else ""
    )


def _last_spoken_of(context: HandlerContext) -> list[str]:
    """The tickets in the thread's latest turn that has any."""
    subject, turns = context.thread.ticket, context.turns
    for index in reversed(range(len(turns))):
        text = _LINK_ADDRESS.sub(" ", turns[index].text)
        if turns[index].author != RELAY:
            if named := references(text):
                return named
            continue
        # A reply about one ticket opens with it, whatever others it goes on to name.
        opening = re.findall(r"[\w-]+", text.partition("\n")[0])
        if subject in opening and len(references(" ".join(opening))) <= 1:
            return [subject]
        if named := references(text):
            asked = next((turn.text for turn in turns[index::-1] if turn.author != RELAY), "")
            if in_request := references(asked):
                return in_request
            # One that Relay only gave as an example is not the thread's ticket.
            known = not context.thread.pk or named == [subject]
            return named if known or len(named) > 1 else []
    return [subject] if subject else []
