import pytest

from tests.support.code import claude, github, hosted, origin, repo, tracker  # noqa: F401


@pytest.fixture
def ask(chat):
    def ask(text, *, understood=(), **options):
        chat.say(text, understood={"intent": "question", **dict(understood)}, **options)
        return chat.replies[-1]

    return ask
