"""A strict Slack on loopback: the Web API, signed events and Socket Mode."""

from tests.fakes.slack.workspace import FakeSlack
from tests.fakes.slack.world import (
    ANA,
    BEN,
    BOT,
    CY,
    DEV,
    GROUP_DM,
    GUEST,
    OPS,
    OTHER_BOT,
    OTHER_TEAM,
    PRIVATE,
    SHARED,
    STRANGER,
    TEAM,
)

__all__ = [
    "ANA",
    "BEN",
    "BOT",
    "CY",
    "DEV",
    "GROUP_DM",
    "GUEST",
    "OPS",
    "OTHER_BOT",
    "OTHER_TEAM",
    "PRIVATE",
    "SHARED",
    "STRANGER",
    "TEAM",
    "FakeSlack",
]
