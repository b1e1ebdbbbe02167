"""What a tap on each of Relay's buttons does."""

from routing.approvals import taps
from routing.conversations.buttons import Handler
from routing.handlers import clarify
from routing.handlers.actions import controls
from routing.handlers.tickets import undo
from routing.pipeline import learning

# Cards in Slack carry these names, so one that has been released must stay.
HANDLERS: dict[str, Handler] = {
    "approve": taps.approve,
    "reject": taps.reject,
    "cancel": taps.cancel,
    "wait.cancel": taps.cancel_wait,
    "ask_again": taps.ask_again,
    "instead": taps.choose_option,
    "run.cancel": controls.tap_cancel,
    "run.happened": controls.tap_happened,
    "run.did_not_happen": controls.tap_did_not_happen,
    "choose": clarify.choose,
    "undo": undo.request,
    learning.WRONG: learning.ask_what_was_meant,
    "meant": learning.record_what_was_meant,
}
