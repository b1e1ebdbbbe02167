from routing.conversations import replies
from routing.models import OpenQuestion

NAME = "question"  # Of the reply that asks it.


def close(asked: OpenQuestion) -> None:
    """Await no answer any more, and take the question's buttons away."""
    replies.reply(asked.message, asked.question["text"], name=NAME)
    asked.delete()
