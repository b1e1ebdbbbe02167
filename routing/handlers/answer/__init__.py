"""Answering a question. Nothing reachable from here can change a repo, a ticket or a run."""

from django.db import transaction

from integrations.chat import plain
from integrations.errors import ServiceError
from integrations.operations import ListTickets
from integrations.tracker import TICKET_KEY
from routing.handlers import tickets
from routing.handlers.answer import builtin, matches, standup, tracker, with_claude
from routing.handlers.answer.asked import Asked
from routing.handlers.context import HandlerContext
from routing.models import Job, Person, Repo
from routing.services import claude
from routing.understand.types import QuestionKind
from routing.workspaces import repos

LOOKING = "Looking into it…"


def spans_repos(context: HandlerContext) -> bool:
    """Whether the question, such as "what changed today?", can be answered with no repo named."""
    asked = Asked(context)
    needs_one = asked.kind is QuestionKind.CODE and not matches.trace_meant(asked)
    return not (needs_one or context.request.repo)


def respond(context: HandlerContext) -> None:
    """Whatever waits for git or Claude is a job of its own, so that it holds up no message."""
    asked = Asked(context)
    connected = claude.is_connected(context.workspace)
    if (found := context.match.proposal) and _tracker_says_it_all(asked, connected):
        tickets.execute(context, found.payload, approval=None)
    elif not connected and (text := builtin.without_fetching(asked)):
        _reply(context, text)
    elif not context.replies.filter(name__in=["reply", "looking"]).exists():
        _begin(context, slow=connected or not all(map(_is_at_hand, asked.repos)))


def _tracker_says_it_all(asked: Asked, has_claude: bool) -> bool:
    """Lists and counts are exact. Claude may say more about one ticket, as may its commits."""
    context, relation = asked.context, tracker.relation_in(asked)
    if not tickets.is_asked_about(context.request) or standup.is_asked(asked):
        return False
    if builtin.kind_of(asked) is not QuestionKind.TICKETS or relation == "parent":
        return False
    if tracker.is_about_a_change(asked):
        return False
    if all(isinstance(one, ListTickets) for one in context.request.operations):
        return tracker.is_plain_list(asked)
    return not (
        has_claude or TICKET_KEY.search(context.text) or (relation and context.match.ticket)
    )


def _is_at_hand(repo: Repo) -> bool:
    return repo.url.startswith("/") and repos.mirror(repo).is_fetched


@transaction.atomic
def _begin(context: HandlerContext, *, slow: bool) -> None:
    if slow:
        # The answer replaces this post, unless it must notify someone, which an edit does not.
        context.reply(LOOKING, name="looking" if _people_to_mention(context) else "reply")
    context.enqueue("answer", key=f"answer:{context.thread.pk}")


def respond_slowly(job: Job) -> None:
    context = HandlerContext.of_job(job)
    context.wait_while_paused()
    if context.replies.filter(name="reply").exclude(text=LOOKING).exists():
        return
    if context.message.is_withdrawn():
        context.reply("That was edited, deleted or cancelled before I got to it, so I left it.")
    else:
        _reply(context, _best_answer(context))


def _best_answer(context: HandlerContext) -> str:
    apology = ""
    try:
        if claude.is_connected(context.workspace):
            return with_claude.answer(context)
    except ServiceError as error:
        apology = f"{plain(str(error))} This is what I found without it.\n\n"
    return apology + builtin.answer(Asked(context))


def _reply(context: HandlerContext, text: str) -> None:
    context.reply(text, mentions=_people_to_mention(context))


def _people_to_mention(context: HandlerContext) -> list[Person]:
    """Only people whom the author mentioned, so that no model can choose whom to notify."""
    asked = {name.removeprefix("@").casefold() for name in context.request.tell}
    ids = [
        person_id
        for name, person_id in context.message.mentions.items()
        if asked & {name.casefold(), name.casefold().partition(" ")[0]}
    ]
    return list(context.workspace.people.filter(pk__in=ids))
