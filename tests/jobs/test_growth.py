import pytest
from django.db import connection

from routing.models.tickets import SampleStore
from tests.support.slack import person_of, slack  # noqa: F401

REQUESTS = (
    *("show ENG-4", "comment on ENG-{number}: seen", "set the estimate of ENG-{number} to 13"),
    *("delete ENG-19", "fix the login", "help"),
)
ROUNDS = 10


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It counts SQLite's steps.")
def test_a_request_reads_no_more_rows_as_the_history_grows(slack, workspace, monkeypatch):  # noqa: F811
    monkeypatch.setattr("routing.jobs.sweep.correct_for_clock", lambda: None)  # It reads timers.
    workspace.connections.create(service="sample")
    SampleStore(workspace.pk).fill()

    users = [slack.add_user(f"Dev{number}") for number in range(4 + ROUNDS)]
    for user in users:
        person_of(workspace, user)

    def ask(number):
        for text in REQUESTS:
            slack.say(f"@Relay {text.format(number=number)}", user=users[number])

    def most_steps(number):
        """For each SELECT or UPDATE, the most steps of SQLite's virtual machine that it took."""
        most, current = {}, []

        def start(execute, sql, *details):
            current[:] = sql, 0
            return execute(sql, *details)

        def step():
            sql, steps = current[:] = current[0], current[1] + 1
            if sql.startswith(("SELECT", "UPDATE")):
                most[sql] = max(most.get(sql, 0), steps)

        with connection.execute_wrapper(start):
            connection.connection.set_progress_handler(step, 1)
            ask(number)
            connection.connection.set_progress_handler(None, 1)
        return most

    ask(1)
    before = most_steps(2)
    for number in range(3, 3 + ROUNDS):
        ask(number)
    after = most_steps(3 + ROUNDS)
    assert len(before) > 20
    # Reading one more row takes at least three steps.
    assert [
        sql[sql.find(" FROM ") :] for sql in before if after.get(sql, 0) - before[sql] >= 3 * ROUNDS
    ] == []
