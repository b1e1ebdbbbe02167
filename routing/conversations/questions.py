from datetime import timedelta

from routing.conversations import replies
from routing.models import OpenQuestion

OPEN_FOR = timedelta(days=1)
NAME = "question"  # Of the reply that asks it.


def close(asked: OpenQuestion) -> None:
    """Await no answer any more, and take the question's buttons away."""
    replies.reply(asked.message, asked.question["text"], name=NAME, position=asked.position)
    asked.delete()
