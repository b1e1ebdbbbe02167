"""The Claude reader. Claude describes the request, and code checks what it claims."""

from routing.understand.claude.prompt import Taught
from routing.understand.claude.reader import ClaudeReader

__all__ = ["ClaudeReader", "Taught"]
