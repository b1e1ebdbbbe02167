"""Which messages may teach. Their words are read from the message each time and never copied,
so a message that is erased, edited or deleted stops teaching at once.
"""

from django.db.models import QuerySet

from routing.models import Message, Workspace
from routing.models.learning import Correction, Head
from routing.router import Intent
from routing.understand.claude.prompt import MAX_EXAMPLES
from routing.understand.learning.lessons import Taught

MAX_LESSONS = 500


def teachable(workspace: Workspace) -> QuerySet[Message]:
    # An answer such as "api" means nothing without the request that it completes.
    whole = workspace.messages.filter(private=False, erased=False, retracted=False, completes=None)
    return whole.exclude(text="").exclude(decisions__position=1)


def why_not_teachable(message: Message) -> str:
    if message.private:
        return "It is private, so it never becomes an example."
    if message.erased or message.retracted or not message.text:
        return "Its words were erased or withdrawn, so it is no example."
    if message.completes_id:
        return "It only answers a question, so it is no example."
    if len(message.matches or ()) > 1:
        return "It holds several requests, so it is no example of one intent."
    return ""


def _accepted(workspace: Workspace) -> QuerySet[Message]:
    """Newest first."""
    accepted = teachable(workspace).filter(decisions__correction__state=Correction.State.ACCEPTED)
    return accepted.order_by("-decisions__correction__made_at", "-pk")


def lessons(workspace: Workspace) -> dict[str, str]:
    """What a head trained now would be taught."""
    # The head learns from words alone. "Fix login", said to Ana, must not teach it to ignore that.
    telling = _accepted(workspace).exclude(
        addressed=False, decisions__correction__intent=Intent.IGNORE
    )
    rows = telling.values_list("pk", "decisions__correction__intent")[:MAX_LESSONS]
    return {str(pk): intent for pk, intent in rows}


def of_head(head: Head | None) -> tuple[Taught, ...]:
    if head is None:
        return ()
    rows = teachable(head.workspace).filter(pk__in=list(head.lessons)).order_by("pk")
    return tuple(
        Taught(text, Intent(head.lessons[str(pk)])) for pk, text in rows.values_list("pk", "text")
    )


def for_claude(workspace: Workspace) -> list[Taught]:
    rows = _accepted(workspace).values_list("text", "decisions__correction__intent", "addressed")
    taught = [
        Taught(text, Intent(intent), addressed) for text, intent, addressed in rows[:MAX_EXAMPLES]
    ]
    return taught[::-1]
