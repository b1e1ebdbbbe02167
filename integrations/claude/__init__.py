from integrations.claude.client import Claude
from integrations.claude.errors import ConnectionRefused, RequestRefused, TimedOut, UnusableReply
from integrations.claude.loop import Image, LimitReached, Limits, Tool, ToolLoop
from integrations.claude.prices import HAIKU, OPUS, PRICES, SONNET, Usage

__all__ = [
    "HAIKU",
    "OPUS",
    "PRICES",
    "SONNET",
    "Claude",
    "ConnectionRefused",
    "Image",
    "LimitReached",
    "Limits",
    "RequestRefused",
    "TimedOut",
    "Tool",
    "ToolLoop",
    "UnusableReply",
    "Usage",
]
