"""A run as its thread sees it: one post that follows its progress, and one with the result."""

from integrations.chat import Button, code, code_block, link, plain
from integrations.process import last_lines
from routing.conversations import replies
from routing.conversations.links import console_url
from routing.handlers.actions.spec import title
from routing.models.actions import Run
from routing.services import registry

State = Run.State

VERBS: dict[str, str] = {
    State.NOT_STARTED: "was not started",
    State.SUCCEEDED: "succeeded",
    State.FAILED: "failed",
    State.TIMED_OUT: "timed out",
    State.CANCELLED: "was cancelled",
    State.UNKNOWN: "has an unknown outcome",
}


def show_progress(run: Run) -> None:
    if run.cancelled_at:
        status = "Stopping"
    elif run.state == State.QUEUED and run.action:
        ahead = run.action.runs.filter(state__in=Run.ACTIVE, pk__lt=run.pk).last()
        status = f"Queued behind run {ahead.pk}:" if ahead else "Running"
    else:
        status = "Running"
    buttons = [Button("Cancel run", "run.cancel", str(run.pk)), *_links(run)]
    _reply(run, f"{status} {_title(run)}…", name="progress", buttons=buttons)


def show_result(run: Run) -> None:
    """A new post, since an edit would notify nobody."""
    if run.decision.message.replies.filter(name=f"run:{run.pk}:progress").exists():
        _reply(run, f"Run {run.pk}: {_title(run)}.", name="progress", buttons=[])
    verb = VERBS[run.state]
    if run.state == State.CANCELLED and run.cancelled_by:
        verb += f" by {plain(run.cancelled_by.name)}"
    took = f" after {run.duration}" if run.duration else ""
    parts = [f"{_title(run)} **{verb}**{took}. {plain(run.summary)}"]
    if tail := last_lines(run.output):
        parts.append(code_block(tail))
    buttons = _links(run)
    if run.holds:
        parts.append(
            f"I won't start it again, and {code(run.name)} is on hold until someone checks what"
            " happened and says so here."
        )
        buttons[:0] = [
            Button("It happened", "run.happened", str(run.pk)),
            Button("It did not happen", "run.did_not_happen", str(run.pk)),
        ]
    if run.resolution:
        parts.append(plain(run.resolution))
    _reply(run, "\n\n".join(parts), name="result", buttons=buttons)


def line(run: Run) -> str:
    """For a list of runs. It holds no parameters or output, so it can be shown anywhere."""
    label = link(f"Run {run.pk}", console_url(run.workspace, f"runs/{run.pk}/"))
    when = f"{run.created_at:%Y-%m-%d %H:%M} UTC"
    return f"{label} of {code(run.name)}, {when}: {run.get_state_display().lower()}"


def _title(run: Run) -> str:
    return code(run.name) + plain(title("", run.repo, run.parameters))


def _links(run: Run) -> list[Button]:
    in_console = registry.get(run.decision.channel.source).is_console
    page = run.get_absolute_url() if in_console else console_url(run.workspace, f"runs/{run.pk}/")
    links = {"Open the run": page, "Open on GitHub": run.url}
    return [Button(label, url=url) for label, url in links.items() if url]


def _reply(run: Run, text: str, *, name: str, buttons: list[Button]) -> None:
    message = run.decision.message
    if not message.erased:
        name, position = f"run:{run.pk}:{name}", run.decision.position
        replies.reply(message, text, name=name, position=position, buttons=buttons)
