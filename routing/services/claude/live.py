"""Claude's live check: each schema, one reading and one tool call. It costs a few cents."""

from secrets import token_hex

from django.utils.module_loading import import_string

from integrations.claude import Claude, Limits, ToolLoop
from integrations.claude.client import MAX_COMPILE_SECONDS, TRIAL
from integrations.errors import Permanent
from routing import spending
from routing.services.claude import connecting, shapes
from routing.services.claude.calls import MODELS
from routing.services.live_check import LiveCheck, Skip

LIMITS = Limits(turns=3, seconds=MAX_COMPILE_SECONDS, dollars=0.25)


def check(live: LiveCheck) -> None:
    workspace, secrets = live.connection.workspace, live.connection.secrets
    with live.step("sign in and find the models", shows_health=True) as signed_in:
        connecting.check_models(secrets)
    if not signed_in.passed:
        return
    with live.step("reply in each of Relay's schemas", shows_health=True) as replied:
        if spending.cap_reached(workspace):
            raise Skip("Today's spending cap is reached. Raise it in Settings → Workflow.")
        connecting.try_shapes(workspace, secrets)
    if not replied.passed:
        return
    with live.step("read a message"), connecting.trial_client(workspace, secrets) as claude:
        _read(claude)
    with live.step("call a tool"), connecting.trial_client(workspace, secrets) as claude:
        _call_a_tool(claude)


def _read(claude: Claude) -> None:
    # By name, as the reader belongs to a higher layer.
    reader = import_string("routing.understand.claude.reader.ClaudeReader")
    request = import_string("routing.understand.types.ReaderInput")(text="close ENG-1")
    understood = reader(claude, model=MODELS["understand"]).read(request)
    if not understood.requests[0].operations:
        raise Permanent(f"{MODELS['understand']} found no ticket work in “{request.text}”.")


def _call_a_tool(claude: Claude) -> None:
    word = token_hex(4)

    def read_word() -> str:
        """Returns today's word."""
        return word

    loop = ToolLoop(claude, model=MODELS["answer"], system=TRIAL, tools=[read_word], limits=LIMITS)
    reply = loop.run("Call read_word, and reply with the word.", import_string(shapes.ANSWER))
    if word not in reply.text:
        raise Permanent("Claude did not use the tool. A gateway in between may be dropping tools.")
