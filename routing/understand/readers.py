"""Puts together the reader that a workspace uses."""

from functools import lru_cache

from integrations.claude import Claude
from routing.models import Workspace
from routing.models.learning import Head
from routing.services.claude import MODELS
from routing.understand.built_in import BuiltInReader
from routing.understand.cascade import Cascade
from routing.understand.claude.reader import ClaudeReader
from routing.understand.learning import examples, heads
from routing.understand.learning.lessons import Lessons
from routing.understand.types import Reader

_lessons = lru_cache(maxsize=16)(Lessons)


def with_head(head: Head | None) -> BuiltInReader:
    return BuiltInReader(_lessons(examples.of_head(head)))


def for_workspace(workspace: Workspace, claude: Claude | None) -> Reader:
    built_in = with_head(heads.active(workspace))
    if claude is None:
        return built_in
    taught = examples.for_claude(workspace)
    reader = ClaudeReader(claude, built_in, model=MODELS["understand"], examples=taught)
    return Cascade(built_in, reader)
