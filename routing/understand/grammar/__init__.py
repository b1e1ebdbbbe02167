"""Plain commands, read by rule. Names and dates are passed on in the author's own words."""

from routing.understand.grammar.commands import Command, read_command
from routing.understand.grammar.hedges import Hedge

__all__ = ["Command", "Hedge", "read_command"]
