from tests.support.slack import slack  # noqa: F401
