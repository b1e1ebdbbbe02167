"""Understand reads a request and describes it. What is then allowed is the router's to decide.

The imports wait, so that the types can be used without Django or the model.
"""

from typing import TYPE_CHECKING

from routing.understand.types import ReaderInput, Understanding

if TYPE_CHECKING:
    from routing.models import Message, Workspace


def read(
    workspace: "Workspace", request: ReaderInput, *, message: "Message | None" = None
) -> Understanding:
    """Without a message it is a dry run, which stores only what it cost."""
    from routing.services import claude
    from routing.understand import readers

    client = claude.client(workspace, purpose="understand", message=message)
    return readers.for_workspace(workspace, client).read(request)


def warm_up() -> None:
    """Load the stock model, so that the first message does not wait."""
    from routing.understand.tagging import tagger

    tagger.warm_up()
