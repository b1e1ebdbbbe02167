"""One mechanism for plans, tracker writes, held actions, consent and confirming."""

from routing.approvals import taps, timers, waits
from routing.approvals.cards import CardOption
from routing.approvals.deciding import (
    approve,
    cancel,
    cancel_request,
    not_granted,
    reject,
    withdraw,
    withdraw_corrected,
)
from routing.approvals.progress import Progress, progress
from routing.approvals.recovery import close, retry
from routing.approvals.requesting import Proposal, request
from routing.approvals.retracting import cancel_if_outdated, replace_attachments, retract
from routing.approvals.rights import may_approve, why_not

__all__ = [
    "CardOption",
    "Progress",
    "Proposal",
    "approve",
    "cancel",
    "cancel_if_outdated",
    "cancel_request",
    "close",
    "may_approve",
    "not_granted",
    "progress",
    "reject",
    "replace_attachments",
    "request",
    "retract",
    "retry",
    "taps",
    "timers",
    "waits",
    "why_not",
    "withdraw",
    "withdraw_corrected",
]
