from integrations.claude.client import Claude, UnusableReply
from integrations.claude.loop import Image, LimitReached, Limits, Tool, ToolLoop
from integrations.claude.prices import HAIKU, OPUS, PRICES, SONNET, Usage

__all__ = [
    "HAIKU",
    "OPUS",
    "PRICES",
    "SONNET",
    "Claude",
    "Image",
    "LimitReached",
    "Limits",
    "Tool",
    "ToolLoop",
    "UnusableReply",
    "Usage",
]
