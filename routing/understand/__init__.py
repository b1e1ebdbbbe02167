"""Understand reads a request and describes it. What is then allowed is the router's to decide.

The imports wait, so that the types can be used without Django or the model.
"""

from typing import TYPE_CHECKING

from routing.understand.types import Reader, ReaderInput, Understanding

if TYPE_CHECKING:
    from routing.models import Message, Workspace


def reader_for(workspace: "Workspace", message: "Message | None" = None) -> Reader:
    """Without a message it is for a dry run, which stores only what it cost."""
    from routing.services import claude
    from routing.understand import readers

    client = claude.client(workspace, purpose="understand", message=message)
    return readers.for_workspace(workspace, client)


def read(
    workspace: "Workspace", request: ReaderInput, *, message: "Message | None" = None
) -> Understanding:
    return reader_for(workspace, message).read(request)


def warm_up() -> None:
    """Load the model and the code around it, so that the first message does not wait."""
    from routing.understand import readers
    from routing.understand.tagging import tagger

    tagger.warm_up()
    readers.with_head(None).read(ReaderInput(text="close ENG-1"))
