"""Which of a tracker's members the author's words mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from integrations.tracker import Member, Named, same_address
from routing.handlers.context import HandlerContext
from routing.handlers.tickets.asking import by_name, by_part_of_name, choose, squashed, subject
from routing.handlers.tickets.gateways import TrackerGateway
from routing.models import Person
from routing.services import registry
from routing.trackers import Config

ME = ("me", "myself", "my", "mine", "i", "im", "myname")
NOBODY = ("nobody", "noone", "none", "unassigned")


@dataclass(frozen=True)
class People:
    context: HandlerContext
    gateway: TrackerGateway
    guesses: list[str]

    def find(self, words: str) -> Named | None:
        """None for "nobody"."""
        words = re.sub(r"['’]s\Z", "", words)
        answered = self.context.answers.get(subject("person", words, self.gateway.name), words)
        if squashed(answered) in NOBODY:
            return None
        member = choose(
            "person",
            words,
            self.gateway.members(),
            fitting=self._members,
            answers=self.context.answers,
            guesses=self.guesses,
            place=self.gateway.name,
        )
        return Named(id=member.id, name=member.name)

    def _members(self, words: str, members: Sequence[Member]) -> Sequence[Member]:
        name = words.strip().removeprefix("@")
        if squashed(name) in ME:
            return self._accounts_of(self.context.author, members)
        mentioned = {key.casefold(): pk for key, pk in self.context.message.mentions.items()}
        if person_id := mentioned.get(name.casefold()):
            return self._accounts_of(self.context.workspace.people.get(pk=person_id), members)
        if addressed := [one for one in members if same_address(name, one.email)]:
            return addressed
        return _people_called(name, members)

    def _accounts_of(self, person: Person, members: Sequence[Member]) -> Sequence[Member]:
        identities = list(person.identities.all()) if person.pk else []
        ids = {one.external_id for one in identities if one.source == self.gateway.service}
        for access in self.gateway.accesses:
            if access.is_sample:
                ids.add(person.name)
            elif person.pk and access.connection.owner_id == person.pk:
                ids.add(Config.of(access.connection).account.member.id)
        chat = registry.chat().name
        emails = [one.email for one in identities if one.source == chat and one.email]
        addressed = [one for one in members if any(same_address(one.email, at) for at in emails)]
        if known := [one for one in members if one.id in ids] or addressed:
            return known
        # With an address that no member has, only the whole name is worth suggesting.
        if emails and not by_name(person.name, members):
            return []
        if person.pk:  # A dry run's author is nothing but a name.
            self.guesses.append(person.name)
        return _people_called(person.name, members)


def _people_called(name: str, members: Sequence[Member]) -> Sequence[Member]:
    """A first name is not one person's alone, even where it is their whole name or handle."""
    if " " in name and (whole := by_name(name, members)):
        return whole
    handles = [one for one in members if name.casefold() == one.handle.casefold()]
    return list(dict.fromkeys(by_name(name, members) + handles + by_part_of_name(name, members)))
