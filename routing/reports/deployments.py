"""What is deployed where, as far as Relay's own runs show."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from routing.models import SavedAction, Workspace
from routing.models.actions import ENVIRONMENT_PARAMETERS, VERSION_PARAMETERS, Run

USUAL_ENVIRONMENTS = {
    **dict.fromkeys(("production", "prod", "prd", "live"), "production"),
    **dict.fromkeys(("staging", "stage", "stg"), "staging"),
}
DEPLOYS = re.compile(r"ship|deploy|promote|roll[ _-]?out", re.IGNORECASE)
ROLLS_BACK = re.compile(r"roll[ _-]?back", re.IGNORECASE)
OPERATES = re.compile(r"restart|reboot|scale|migrat|flush|backup", re.IGNORECASE)


@dataclass(frozen=True)
class Deployment:
    run: Run
    environment: str  # "" where the action names none, or the run's parameters are erased.

    @property
    def is_rollback(self) -> bool:
        return bool(ROLLS_BACK.search(self.run.name))

    @property
    def revision(self) -> str:
        """What went out, or "" if unknown. A rollback's own commit only supplied its script."""
        given = _parameter(self.run, VERSION_PARAMETERS)
        return given or ("" if self.is_rollback else self.run.commit)

    @property
    def succeeded(self) -> bool:
        return self.run.state == Run.State.SUCCEEDED


def usual_name(environment: str) -> str:
    return USUAL_ENVIRONMENTS.get(environment.lower(), environment.lower())


def of_workspace(workspace: Workspace) -> Iterator[Deployment]:
    """Every deploy and rollback that was started, newest first."""
    runs = (
        workspace.runs.exclude(action__kind__in=[SavedAction.Kind.BUILD, SavedAction.Kind.CHECK])
        .exclude(started_at=None)
        .select_related("action", "repo", "decision__author", "decision__message")
        .defer("output", "summary", "action__secrets", "decision__message__text")
        .order_by("-started_at", "-pk")
    )
    for run in runs.iterator():
        in_name = (USUAL_ENVIRONMENTS.get(word) for word in re.split(r"[\W_]", run.name.lower()))
        environment = _parameter(run, ENVIRONMENT_PARAMETERS) or next(filter(None, in_name), "")
        ships = run.action is None or run.action.kind == SavedAction.Kind.SHIP
        named = DEPLOYS.search(run.name) or ROLLS_BACK.search(run.name)
        if named or (ships and environment and not OPERATES.search(run.name)):
            yield Deployment(run, usual_name(environment))


def current(deployments: Iterable[Deployment]) -> list[Deployment]:
    """Of deployments given newest first, the last that succeeded for each repo and environment."""
    latest: dict[tuple[int | None, str], Deployment] = {}
    for one in deployments:
        if one.succeeded and not one.run.decision.message.erased:
            # A rollback that has no repo may have changed any of them.
            rolled_back = latest.get((None, one.environment))
            if not (rolled_back and rolled_back.is_rollback):
                latest.setdefault((one.run.repo_id, one.environment), one)
    return list(latest.values())


def _parameter(run: Run, names: Iterable[str]) -> str:
    values = {name.lower(): value for name, value in run.parameters.items()}
    return next((values[name] for name in names if values.get(name)), "")
