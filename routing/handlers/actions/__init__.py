"""The run_action route: match a saved action, queue a run, carry it out and report."""

from routing.handlers.actions import controls, running
from routing.handlers.actions.matching import match
from routing.handlers.actions.runs import execute, run_failed

__all__ = ["controls", "execute", "match", "run_failed", "running"]
