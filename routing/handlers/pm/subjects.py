"""Which tracker and which ticket the author's words mean."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from integrations.errors import NotFound, Permanent
from integrations.tracker import Named, Query
from routing.handlers.case import Case
from routing.handlers.pm.asking import MOST_CHOICES, ask, by_name, choose, squashed
from routing.handlers.pm.desks import Desk, Found
from routing.handlers.pm.drafting import turns_before_request
from routing.handlers.pm.values import Values, fitting_teams
from routing.trackers import SERVICES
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
    case: Case
    desks: Sequence[Desk]
    guesses: list[str] = field(default_factory=list)  # Words whose meaning is only likely.
    _fetched: dict[tuple[str, str], Found | None] = field(default_factory=dict)

    def desk(self, team: str = "", among: Sequence[Desk] = ()) -> Desk:
        """The tracker that is named, or has that team, or is the channel's default."""
        desks, channel = among or self.desks, self.case.thread.channel
        if len(desks) > 1 and team:
            desks = (
                [desk for desk in desks if desk.service == squashed(team)]
                or [desk for desk in desks if fitting_teams(team, list(desk.teams()))]
                or desks
            )
        desks = [desk for desk in desks if desk.service == channel.default_tracker] or desks
        if len(desks) > 1 or (squashed(team) in SERVICES and desks[0].service in SERVICES):
            named = team if squashed(team) in SERVICES else ""
            options = [Named(id=desk.service, name=desk.name) for desk in desks]
            chosen = choose(
                "tracker",
                named,
                options,
                fitting=lambda words, all_: by_name(words, all_) if words else all_,
                answers=self.case.answers,
            )
            return next(desk for desk in desks if desk.service == chosen.id)
        return desks[0]

    def values(self, desk: Desk) -> Values:
        return Values(self.case, desk, self.guesses)

    def placed(self, words: str) -> tuple[str, Sequence[Desk]]:
        """The words without a closing "in Linear", and the trackers that they leave open."""
        if named := _IN_TRACKER.search(words):
            return words[: named.start()], [self.desk(named[1])]
        return words, self.desks

    def ticket(self, words: str) -> Found:
        about = f"ticket:{words}"
        words, desks = self.placed(words)
        said = self.case.answers.get(about, words).strip(" \n.,!?\"'`*<>“”‘’")
        if means_it(said) or means_them(said):
            said = self._it(about)
        spellings = [said, said.removeprefix("#")]
        if spaced := _SPACED_KEY.fullmatch(said):
            spellings.insert(0, f"{spaced[1]}-{spaced[2]}")
        for spelling in dict.fromkeys(spellings):
            hits = {desk.service: hit for desk in desks if (hit := self._get(desk, spelling))}
            if hits:
                having = [desk for desk in desks if desk.service in hits]
                return hits[self.desk(among=having).service]
        if references(said) or any(desk.recognizes(said) for desk in desks):
            places = " or ".join(desk.name for desk in desks)
            raise ask(f"I can't find {said} in {places}. Which ticket do you mean?", about=about)
        return self._search(said, about, self.desk(among=desks))

    def listed(self) -> list[Found]:
        """The tickets in the list that Relay showed just before the request, if it did."""
        said = [turn.text for turn in turns_before_request(self.case) if turn.author == RELAY]
        lines = said[-1].splitlines() if said else []
        items = [_LISTED.match(line) for line in lines if line.startswith("- ")]
        keys = dict.fromkeys(item[1] for item in items if item) if all(items) else ()
        return [self.ticket(self._last_link(key) or key) for key in keys]

    def home(self) -> Found:
        """The ticket in whose comments the request was made."""
        desk = self.desk(self.case.thread.channel.source)
        for access in desk.accesses:
            with desk.using(access), suppress(NotFound):
                return Found(access, access.tracker.get(home_ticket_id(self.case)))
        raise Permanent(f"I can no longer see this ticket in {desk.name}.")

    def _get(self, desk: Desk, text: str) -> Found | None:
        if (desk.service, text.upper()) not in self._fetched:
            self._fetched[desk.service, text.upper()] = desk.get(text)
        return self._fetched[desk.service, text.upper()]

    def _search(self, words: str, about: str, desk: Desk) -> Found:
        text = " ".join(_FILLER.sub(" ", words).split()) or words
        hits, listing = desk.find(Query(), text, limit=MOST_CHOICES)
        if len(hits) == 1 and not listing.partial:
            self.guesses.append(words)
            return Found(hits[0].access, hits[0].access.tracker.get(hits[0].ticket.id))
        options = (Named(id=one.key, name=f"{one.key} {one.title}") for one in listing.tickets)
        problem = "" if hits else f"I found no ticket for “{words}”. "
        raise ask(f"{problem}Which ticket do you mean?", about=about, options=options)

    def _it(self, about: str) -> str:
        candidates = _last_spoken_of(self.case)
        if len(candidates) == 1:
            return self._last_link(candidates[0]) or candidates[0]
        options = (Named(id=key, name=key) for key in candidates)
        raise ask("Which ticket do you mean?", about=about, options=options)

    def _last_link(self, key: str) -> str:
        """Both trackers may have a ticket with this key. Relay's link to it says which is meant."""
        said = "\n".join(turn.text for turn in self.case.turns if turn.author == RELAY)
        links = re.findall(rf"\[{re.escape(key)}\]\(([^)\s]+)\)", said)
        known = links and any(desk.recognizes(links[-1]) for desk in self.desks)
        return links[-1] if known else ""


def means_it(words: str) -> bool:
    return bool(_IT.fullmatch(words.strip()))


def means_them(words: str) -> bool:
    return bool(_THEM.fullmatch(words.strip()))


def home_ticket_id(case: Case) -> str:
    """The ticket in whose comments the request was made, if it was."""
    return case.thread.external_id if case.thread.channel.source in SERVICES else ""


def _last_spoken_of(case: Case) -> list[str]:
    """The tickets in the thread's latest turn that has any."""
    subject, turns = case.thread.ticket, case.turns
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
            known = not case.thread.pk or named == [subject]
            return named if known or len(named) > 1 else []
    return [subject] if subject else []
