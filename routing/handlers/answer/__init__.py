"""Answering a question. Nothing reachable from here can change a repo, a ticket or a run."""

from django.db import transaction

from integrations.chat import plain
from integrations.errors import ServiceError
from routing import jobs
from routing.conversations import replies
from routing.handlers.answer import builtin, topics, with_claude
from routing.handlers.answer.topics import Topic
from routing.handlers.case import Case
from routing.models import Job, Person, Repo
from routing.workspaces import claude, repos

LOOKING = "Looking into it…"


def spans_repos(case: Case) -> bool:
    """Whether the question, such as "what changed today?", can be answered with no repo named."""
    topic = topics.of(case.text)
    return topic not in (Topic.CODE, Topic.CI, Topic.PULLS) and not case.understanding.repo


def respond(case: Case) -> None:
    """Whatever waits for git or Claude is a job of its own, so that it holds up no message."""
    meant = builtin.repos_meant(case)
    connected = claude.is_connected(case.workspace)
    if not connected and (text := builtin.without_fetching(case, meant)):
        _say(case, text)
    elif not case.message.replies.filter(name__in=["reply", "looking"]).exists():
        _begin(case, slow=connected or not all(map(_is_at_hand, meant)))


def _is_at_hand(repo: Repo) -> bool:
    return repo.url.startswith("/") and repos.mirror(repo).is_fetched


@transaction.atomic
def _begin(case: Case, *, slow: bool) -> None:
    if slow:
        # The answer replaces this post, unless it must notify someone, which an edit does not.
        replies.say(case.message, LOOKING, name="looking" if _people_to_tell(case) else "reply")
    jobs.enqueue(
        "answer",
        workspace_id=case.workspace.pk,
        key=f"answer:{case.thread.pk}",
        message=case.message,
    )


@jobs.kind("answer", jobs.Queue.ANSWER, attempts=3)
def respond_slowly(job: Job) -> None:
    assert job.message
    case = Case.of(job.message)
    case.wait_while_paused()
    if not case.message.replies.filter(name="reply").exclude(text=LOOKING).exists():
        _say(case, _best_answer(case))


def _best_answer(case: Case) -> str:
    apology = ""
    try:
        if claude.is_connected(case.workspace):
            return with_claude.answer(case)
    except ServiceError as error:
        apology = f"{plain(str(error))} This is what I found without it.\n\n"
    return apology + builtin.answer(case, builtin.repos_meant(case))


def _say(case: Case, text: str) -> None:
    replies.say(case.message, text, mentions=_people_to_tell(case))


def _people_to_tell(case: Case) -> list[Person]:
    """Only people whom the author mentioned, so that no model can choose whom to notify."""
    asked = {name.removeprefix("@").casefold() for name in case.understanding.tell}
    ids = [
        person_id
        for name, person_id in case.message.mentions.items()
        if asked & {name.casefold(), name.casefold().partition(" ")[0]}
    ]
    return list(case.workspace.people.filter(pk__in=ids))
