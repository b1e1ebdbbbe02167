"""With Claude connected: decide here what needs no guess, and ask Claude the rest."""

from integrations.claude import UnusableReply
from integrations.errors import Busy, ServiceError
from integrations.operations import UndoChanges
from routing.router import Intent
from routing.understand import audience
from routing.understand.types import SILENT, Reader, ReaderInput, Understanding

# An overheard message that is less likely than this to be for Relay costs no call.
NOT_FOR_RELAY = 0.17
SURELY_SMALL_TALK = 0.9
MAX_WORDS_OF_SMALL_TALK = 5
STOOD_IN = "The built-in model stood in."


class Cascade:
    def __init__(self, built_in: Reader, claude: Reader) -> None:
        self._built_in, self._claude = built_in, claude

    def read(self, request: ReaderInput) -> Understanding:
        local = self._built_in.read(request)
        if why := why_decided_here(request, local):
            return local.model_copy(update={"note": f"Claude was not asked: {why}."})
        try:
            return _in_place_of_earlier(self._claude.read(request), local)
        except Busy:
            raise
        except ServiceError as error:
            requests = local.requests
            if isinstance(error, UnusableReply):  # What Claude declined or garbled needs a tap.
                requests = tuple(one.model_copy(update={"stated": False}) for one in requests)
            return local.model_copy(update={"note": f"{STOOD_IN} {error}", "requests": requests})


def _in_place_of_earlier(found: Understanding, local: Understanding) -> Understanding:
    """Claude says what is wanted now. The built-in reader knows which earlier work that ends."""
    mistaken = tuple(key for one in local.requests for key in one.mistaken)
    operations = [each for one in found.requests for each in one.operations]
    acts = any(one.action for one in found.requests) or any(
        one.effect != "read" for one in operations
    )
    if not (acts and (local.amended or mistaken)) or any(
        isinstance(one, UndoChanges) for one in operations
    ):
        return found
    if local.amended and sum(bool(one.action) for one in found.requests) < sum(
        bool(one.action) for one in local.requests
    ):
        return local.model_copy(
            update={"note": f"{STOOD_IN} Claude left out a run that still waits."}
        )
    first, *rest = (
        one.model_copy(update={"stated": False, "amends": bool(local.amended)})
        for one in found.requests
    )
    requests = (first.model_copy(update={"mistaken": mistaken}), *rest)
    return found.model_copy(update={"requests": requests, "amended": local.amended})


def why_decided_here(request: ReaderInput, local: Understanding) -> str:
    """Why Claude need not read the message, or ""."""
    if all(each.stated for each in local.requests) and not local.not_done:
        return "nothing in it had to be guessed"
    first = local.requests[0]
    if first.intent not in SILENT or request.clarifications:
        return ""
    short = len(request.text.split()) <= MAX_WORDS_OF_SMALL_TALK and "?" not in request.text
    if short and first.intent is Intent.CHIT_CHAT and first.confidence >= SURELY_SMALL_TALK:
        return "it is only thanks or a greeting"
    names_relay = audience.names_relay(request.text)
    if audience.is_overheard(request) and not names_relay and local.to_relay < NOT_FOR_RELAY:
        return "it is talk between people"
    return ""
