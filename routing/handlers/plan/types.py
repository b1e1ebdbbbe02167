"""What an approver says yes to. It is stored in the approval, and only that is carried out."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from integrations.errors import Permanent
from integrations.git.snapshot import clean_path
from integrations.operations import Value
from routing.handlers.codebase.limits import shortened


class CannotPlan(Exception):
    """Nothing can be put to an approver. The message is Markdown for the thread."""


def _path(path: str) -> str:
    try:
        return clean_path(path)
    except Permanent as error:
        raise ValueError(str(error)) from None


Path = Annotated[str, AfterValidator(_path)]
Sentence = Annotated[str, shortened(3000)]


class Plan(Value):
    obstacle: Sentence = Field(
        description="Empty, unless no plan can be made: then why, or what the author must tell you."
    )
    title: Annotated[str, shortened(200)] = Field(
        description="An imperative commit subject of a few words."
    )
    goal: Sentence
    steps: tuple[Sentence, ...]
    files: tuple[Path, ...] = Field(
        description="Every file to add, change or delete, from the repo's root."
    )
    risks: tuple[Sentence, ...]
    checks: Sentence = Field(description="How the change will be checked.")


class Note(Value):
    path: Path
    line: int = Field(description="A line in the new version, within the diff.")
    body: Sentence


class Review(Value):
    summary: Annotated[str, shortened(10_000)]
    notes: tuple[Note, ...]


class Work(Value):
    version: Literal[1] = 1
    repo_id: int
    repo_url: str
    changes_asked: tuple[str, ...] = ()


class Brief(Work):
    kind: Literal["brief"] = "brief"
    title: str
    body: str
    destination: str
    ticket: str = ""  # The key of the ticket that it becomes a comment on, if it is no new one.


class Change(Work):
    kind: Literal["change"] = "change"
    plan: Plan
    base_commit: str
    base_branch: str
    branch: str
    github: str  # Where the pull request goes, if anywhere.
    into: str = ""  # For a further commit: the branch that the first was meant for.
    ticket: str = ""  # The key of the ticket that it is for.
    ticket_url: str = ""
    reverts: tuple[str, str] | None = None  # Git undoes what changed between these two commits.

    @property
    def is_follow_up(self) -> bool:
        return self.branch == self.base_branch


class PullReview(Work):
    kind: Literal["review"] = "review"
    review: Review
    github: str
    number: int
    commit: str


AnyWork = Brief | Change | PullReview
stored_work: TypeAdapter[AnyWork] = TypeAdapter(Annotated[AnyWork, Field(discriminator="kind")])
