"""Programs run with no shell, under a deadline, with their output bounded and masked."""

from integrations.process.command import run
from integrations.process.masking import mask
from integrations.process.scratch import clear_abandoned, scratch_folder
from integrations.process.watch import Ending, Result, Watch, last_lines

__all__ = [
    "Ending",
    "Result",
    "Watch",
    "clear_abandoned",
    "last_lines",
    "mask",
    "run",
    "scratch_folder",
]
