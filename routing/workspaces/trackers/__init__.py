"""Connecting trackers. This module is their `Connector`."""

from routing.workspaces.trackers.connecting import add_sample, check
from routing.workspaces.trackers.environment import connect_from_environment

__all__ = ["add_sample", "check", "connect_from_environment"]
