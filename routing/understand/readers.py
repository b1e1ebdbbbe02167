"""Puts together the reader that a workspace uses."""

from dataclasses import dataclass
from functools import lru_cache

from django.conf import settings

from integrations.claude import Claude
from integrations.errors import Permanent
from routing.models import Workspace
from routing.models.learning import Head
from routing.services.claude import MODELS
from routing.understand import builtin
from routing.understand.cascade import Cascade
from routing.understand.claude import ClaudeReader, Taught
from routing.understand.flat import Reader
from routing.understand.grammar.commands import compile_forms
from routing.understand.learning import examples, heads
from routing.understand.local import BuiltInReader
from routing.understand.types import ReaderInput


@lru_cache(maxsize=16)
def classifier(taught: tuple[Taught, ...]) -> builtin.Classifier:
    extra = [builtin.Example(each.text, each.intent) for each in taught]
    try:
        return builtin.load(settings.MODEL_CACHE, extra)
    except builtin.ModelUnavailable as error:
        raise Permanent(str(error)) from error


@dataclass
class _InUse:
    """Loads the workspace's classifier only when the grammar has not settled a message."""

    workspace: Workspace

    def classify(self, request: ReaderInput) -> builtin.Scores:
        return classifier(examples.of_head(heads.active(self.workspace))).classify(request)


def with_head(head: Head | None) -> Reader:
    return BuiltInReader(classifier(examples.of_head(head)))


def warm(workspace: Workspace | None = None) -> None:
    """Load the model and compile the plain commands, so that the first message does not wait."""
    compile_forms()
    head = heads.active(workspace) if workspace else None
    with_head(head).read(ReaderInput(text="Is ENG-1 done? Show it, assign it to me and close it."))


def for_workspace(workspace: Workspace, claude: Claude | None) -> Reader:
    built_in = BuiltInReader(_InUse(workspace))
    if claude is None:
        return built_in
    taught = examples.for_claude(workspace)
    return Cascade(built_in, ClaudeReader(claude, model=MODELS["understand"], examples=taught))
