"""Most of the time from a mention to its reply goes into queries, so their number is held down."""

import pytest
from django.db import connection

from routing import understand
from routing.jobs import runner
from tests.fakes.slack import FakeSlack
from tests.support.slack import connect

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def slack(workspace, settings, monkeypatch):
    """Jobs run when they are woken, as in a server, and nothing polls."""
    woken = []
    monkeypatch.setattr("routing.jobs.waking.listener", woken.append)
    monkeypatch.setattr("routing.pipeline.slack.intake.REMEMBER_SECONDS", 3600)

    def run_woken():
        while woken:
            runner.run(woken.pop(0).pk)

    with FakeSlack(rate_limits=False, echo=False) as fake:
        connect(fake, workspace, settings, then=run_woken)
        fake.say("@Relay show ENG-1")
        yield fake


@pytest.mark.parametrize(
    ("text", "is_new", "said", "max_queries", "max_commits"),
    [
        ("list the open bugs", False, "ENG-", 39, 12),
        ("list the open bugs", True, "ENG-", 47, 13),
        ("close ENG-4", False, "Done", 58, 16),
    ],
)
def test_a_plain_message_costs_few_queries(slack, text, is_new, said, max_queries, max_commits):
    author = {"user": slack.add_user("Newcomer")} if is_new else {}
    event = slack.events_for(slack.write(f"@Relay {text}", **author))[0]
    queries, commits = [], []

    def count(execute, sql, *details):
        queries.append(sql)
        if not (connection.in_atomic_block or sql.startswith("SELECT")):
            commits.append(sql)
        return execute(sql, *details)

    with connection.execute_wrapper(count):
        slack.deliver(event)

    assert len(slack.posts) == 2 and said in slack.posts[-1].text
    assert len(queries) <= max_queries
    assert 0 < len(commits) <= max_commits


def test_a_tracker_that_is_removed_while_the_message_is_read_is_not_written_to(
    slack, workspace, status_of, monkeypatch
):
    read, before = understand.read, status_of("ENG-4")

    def read_and_remove(*arguments, **options):
        workspace.connections.filter(service="sample").delete()
        return read(*arguments, **options)

    monkeypatch.setattr(understand, "read", read_and_remove)
    slack.say("@Relay close ENG-4")

    assert status_of("ENG-4") == before != "Done"
    assert "removed" in slack.posts[-1].text
