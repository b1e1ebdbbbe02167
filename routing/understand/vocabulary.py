"""The names that a workspace has for things."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Name:
    """A repo or a saved action, by all that people call it."""

    name: str
    aliases: tuple[str, ...] = ()
    # Of a saved action: each parameter with its choices, which are empty for a pattern.
    parameters: tuple[tuple[str, tuple[str, ...]], ...] = ()


@dataclass(frozen=True)
class Team:
    name: str
    key: str = ""  # What its tickets' ids start with, such as ENG.


@dataclass(frozen=True)
class Vocabulary:
    repos: tuple[Name, ...] = ()
    actions: tuple[Name, ...] = ()
    people: tuple[str, ...] = ()
    teams: tuple[Team, ...] = ()
    statuses: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    cycles: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    trackers: tuple[str, ...] = ()  # As in "close ENG-4 in clickup".
    bot_names: tuple[str, ...] = ()  # What Relay is called here, besides "Relay".

    def parameters_of(self, action: str) -> dict[str, tuple[str, ...]]:
        """The choices for each parameter. Empty for an action that is not saved."""
        return next((dict(one.parameters) for one in self.actions if one.name == action), {})
