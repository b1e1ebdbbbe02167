"""Every kind of job, and every periodic task."""

from collections.abc import Callable
from datetime import timedelta

from integrations.process import clear_abandoned
from routing.approvals import timers
from routing.conversations import delivery
from routing.handlers import answer, plan
from routing.handlers.actions import running
from routing.handlers.plan import drafting
from routing.jobs import sweep
from routing.jobs.kinds import JobKind, Queue
from routing.pipeline import learning, process, tickets
from routing.pipeline import running as requests
from routing.pipeline.slack import accounts, catch_up, clicks, copies, edits, login, messages
from routing.reports import retention
from routing.services.trackers import comments, names
from routing.workspaces import live_checks, repos

# Waiting jobs are stored under these names, so renaming one needs a migration.
KINDS = {
    # Requests
    "message": JobKind(process.process_queued, Queue.DECIDE),
    "request.resume": JobKind(requests.resume, Queue.DECIDE),
    "login.send": JobKind(login.send_link, Queue.DELIVER),
    "reply": JobKind(delivery.deliver, Queue.DELIVER, attempts=40),
    "reply.remove_copies": JobKind(delivery.remove_copies, Queue.WORK),
    # Approvals
    "approval.execute": JobKind(requests.execute_approved, Queue.DECIDE),
    "approval.remind": JobKind(timers.remind, Queue.DELIVER),
    "approval.expire": JobKind(timers.expire, Queue.DELIVER),
    # Trackers
    "ticket.comment": JobKind(tickets.handle, Queue.DECIDE),
    "tracker.names": JobKind(names.refresh_queued, Queue.WORK),
    "tracker.revive_webhook": JobKind(comments.revive_queued, Queue.WORK),
    # Answers
    "answer": JobKind(answer.respond_slowly, Queue.ANSWER, attempts=3),
    # Plans
    "plan.draft": JobKind(
        drafting.write_draft, Queue.ANSWER, attempts=drafting.TRIES_WITH_CLAUDE + 2
    ),
    "plan.execute": JobKind(plan.make_change, Queue.WORK, attempts=4),
    # Saved actions
    "action.run": JobKind(running.advance, Queue.RUN),
    # Slack
    "slack.message": JobKind(messages.receive, Queue.DECIDE),
    "slack.deleted": JobKind(edits.deleted, Queue.DECIDE),
    "slack.original_changed": JobKind(copies.original_changed, Queue.DECIDE),
    "slack.click": JobKind(clicks.clicked, Queue.DECIDE),
    "slack.whisper": JobKind(clicks.reply_privately, Queue.DELIVER),
    "slack.echo": JobKind(lambda job: None, Queue.DELIVER),  # The live check looks for its row.
    "slack.member": JobKind(accounts.member_changed, Queue.DECIDE),
    "slack.revoked": JobKind(accounts.revoked, Queue.DECIDE),
    "slack.channel_moved": JobKind(accounts.channel_moved, Queue.DECIDE),
    "slack.directory": JobKind(accounts.review_directory, Queue.WORK),
    "slack.catch_up": JobKind(catch_up.list_channels, Queue.DECIDE),
    "slack.catch_up_thread": JobKind(catch_up.catch_up_thread, Queue.DECIDE),
    "slack.catch_up_channel": JobKind(catch_up.catch_up_channel, Queue.DECIDE),
    "slack.catch_up_replies": JobKind(catch_up.catch_up_replies, Queue.DECIDE),
    # Upkeep
    "connections.check": JobKind(live_checks.write_report, Queue.WORK, attempts=1),
    "repo.refresh": JobKind(repos.refresh, Queue.WORK),
    "head.train": JobKind(learning.train, Queue.WORK),
}

# Every process with workers runs these, so each must be safe to repeat.
PERIODIC_TASKS: dict[Callable[[], None], timedelta] = {
    clear_abandoned: timedelta(minutes=10),
    repos.maintain_mirrors: timedelta(minutes=10),
    names.refresh_all: timedelta(minutes=10),
    comments.watch_webhooks: timedelta(minutes=15),
    accounts.review_directories: timedelta(hours=1),
    retention.erase_old_text: timedelta(hours=1),
    sweep.forget_finished: timedelta(hours=1),
}
