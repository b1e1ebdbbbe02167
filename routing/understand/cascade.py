"""With Claude connected: settle here what is certain, and ask Claude the rest."""

from integrations.claude import UnusableReply
from integrations.errors import ServiceError
from routing.router import Intent
from routing.understand import answers
from routing.understand.flat import FlatReading, Reader
from routing.understand.grammar.hedges import has
from routing.understand.local import EXACT, SILENT
from routing.understand.types import ReaderInput

# An overheard message that is less likely than this to be for Relay costs no call.
NOT_FOR_RELAY = 0.17
STOOD_IN = "The built-in model stood in."
_GREETING = r"hi|hello|hey|good (?:morning|afternoon|evening|night)|bye|lol|(?:ha){2,}"


class Cascade:
    def __init__(self, built_in: Reader, claude: Reader) -> None:
        self._built_in, self._claude = built_in, claude

    def read(self, request: ReaderInput) -> FlatReading:
        try:
            local = self._built_in.read(request)
        except ServiceError:  # The encoder could not be downloaded.
            return self._claude.read(request)
        if why := _certain(request, local):
            return local.model_copy(update={"note": f"Claude was not asked: {why}."})
        try:
            return self._claude.read(request)
        except ServiceError as error:
            # What Claude declined or garbled is never acted on without the author's tap.
            stated = local.stated and not isinstance(error, UnusableReply)
            note = f"{STOOD_IN} {error}"
            return local.model_copy(update={"note": note, "stated": stated})


def _certain(request: ReaderInput, local: FlatReading) -> str:
    if local.stated and local.confidence >= EXACT:
        return "it is an exact command"
    if request.clarifications:
        return (
            "the author called it off"
            if local.confidence == 1 and local.intent is Intent.CHIT_CHAT
            else ""
        )
    if local.intent not in SILENT:
        return ""
    if answers.says_only(f"{answers.THANKS}|{_GREETING}", request.text):
        return "it is only thanks or a greeting"
    overheard = request.thread and not request.addressed and not has("relay", request.text)
    if overheard and local.to_relay < NOT_FOR_RELAY:
        return "it is talk between people"
    return ""
