"""Every kind of job, and every periodic task."""

from collections.abc import Callable
from datetime import timedelta

from routing.approvals import timers
from routing.conversations import delivery
from routing.handlers import answer, plan
from routing.handlers.actions import running
from routing.handlers.plan import drafting
from routing.jobs import sweep
from routing.jobs.kinds import Kind, Queue
from routing.pipeline import learning, process, tickets
from routing.pipeline import running as requests
from routing.pipeline.slack import accounts, catch_up, clicks, copies, edits, login, messages
from routing.reports import retention
from routing.services.trackers import comments, names
from routing.workspaces import live_checks, repos

# Waiting jobs are stored under these names, so renaming one needs a migration.
KINDS = {
    # Requests
    "message": Kind(process.process_queued, Queue.DECIDE),
    "request.resume": Kind(requests.resume, Queue.DECIDE),
    "login.send": Kind(login.send_link, Queue.DELIVER),
    "reply": Kind(delivery.deliver, Queue.DELIVER, attempts=40),
    "reply.remove_copies": Kind(delivery.remove_copies, Queue.WORK),
    # Approvals
    "approval.execute": Kind(requests.execute_approved, Queue.DECIDE),
    "approval.remind": Kind(timers.remind, Queue.DELIVER),
    "approval.expire": Kind(timers.expire, Queue.DELIVER),
    # Trackers
    "ticket.comment": Kind(tickets.handle, Queue.DECIDE),
    "tracker.names": Kind(names.refresh_queued, Queue.WORK),
    "tracker.revive_webhook": Kind(comments.revive_queued, Queue.WORK),
    # Answers
    "answer": Kind(answer.respond_slowly, Queue.ANSWER, attempts=3),
    # Plans
    "plan.draft": Kind(drafting.write_draft, Queue.ANSWER, attempts=drafting.TRIES_WITH_CLAUDE + 2),
    "plan.execute": Kind(plan.make_change, Queue.WORK, attempts=4),
    # Saved actions
    "action.run": Kind(running.advance, Queue.RUN),
    # Slack
    "slack.message": Kind(messages.receive, Queue.DECIDE),
    "slack.deleted": Kind(edits.deleted, Queue.DECIDE),
    "slack.original_changed": Kind(copies.original_changed, Queue.DECIDE),
    "slack.click": Kind(clicks.clicked, Queue.DECIDE),
    "slack.whisper": Kind(clicks.reply_privately, Queue.DELIVER),
    "slack.echo": Kind(lambda job: None, Queue.DELIVER),  # The live check looks for its row.
    "slack.member": Kind(accounts.member_changed, Queue.DECIDE),
    "slack.revoked": Kind(accounts.revoked, Queue.DECIDE),
    "slack.channel_moved": Kind(accounts.channel_moved, Queue.DECIDE),
    "slack.directory": Kind(accounts.review_directory, Queue.WORK),
    "slack.catch_up": Kind(catch_up.list_channels, Queue.DECIDE),
    "slack.catch_up_thread": Kind(catch_up.catch_up_thread, Queue.DECIDE),
    "slack.catch_up_channel": Kind(catch_up.catch_up_channel, Queue.DECIDE),
    "slack.catch_up_replies": Kind(catch_up.catch_up_replies, Queue.DECIDE),
    # Upkeep
    "connections.check": Kind(live_checks.write_report, Queue.WORK, attempts=1),
    "repo.refresh": Kind(repos.refresh, Queue.WORK),
    "head.train": Kind(learning.train, Queue.WORK),
}

# Every process with workers runs these, so each must be safe to repeat.
PERIODIC_TASKS: dict[Callable[[], None], timedelta] = {
    running.clear_abandoned_checkouts: timedelta(minutes=10),
    repos.maintain_mirrors: timedelta(minutes=10),
    names.refresh_all: timedelta(minutes=10),
    comments.watch_webhooks: timedelta(minutes=15),
    accounts.review_directories: timedelta(hours=1),
    retention.erase_old_text: timedelta(hours=1),
    sweep.forget_finished: timedelta(hours=1),
}
