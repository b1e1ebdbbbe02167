"""What an approver says yes to. It is stored in the approval, and only that is carried out."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from integrations.errors import Permanent
from integrations.git.snapshot import clean_path
from integrations.operations import Value


class CannotPlan(Exception):
    """Nothing can be put to an approver. The message is Markdown for the thread."""


def _path(path: str) -> str:
    try:
        return clean_path(path)
    except Permanent as error:
        raise ValueError(str(error)) from None


Path = Annotated[str, Field(max_length=300), AfterValidator(_path)]
Sentence = Annotated[str, Field(max_length=1000)]


class Plan(Value):
    obstacle: Sentence = Field(
        description="Empty, unless no plan can be made: then why, or what the author must tell you."
    )
    title: str = Field(max_length=200, description="An imperative commit subject of a few words.")
    goal: Sentence
    steps: tuple[Sentence, ...] = Field(max_length=20)
    files: tuple[Path, ...] = Field(
        max_length=60, description="Every file to add, change or delete, from the repo's root."
    )
    risks: tuple[Sentence, ...] = Field(max_length=10)
    checks: Sentence = Field(description="How the change will be checked.")


class Note(Value):
    path: Path
    line: int = Field(ge=1, description="A line in the new version, within the diff.")
    body: str = Field(max_length=1500)


class Review(Value):
    summary: str = Field(max_length=5000)
    notes: tuple[Note, ...] = Field(max_length=20)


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


class Change(Work):
    kind: Literal["change"] = "change"
    plan: Plan
    base_commit: str
    base_branch: str
    branch: str
    github: str  # Where the pull request goes, if anywhere.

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
