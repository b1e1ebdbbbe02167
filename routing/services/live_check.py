"""What each service's live check is made of: steps that do real work, and their findings."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum

from integrations import tokens
from integrations.errors import Permanent, ServiceError
from integrations.process.masking import MASK, mask
from routing import clients
from routing.models import Connection, Person

logger = logging.getLogger(__name__)


class CheckStatus(StrEnum):
    OK = "ok"
    FAILED = "FAIL"
    WARNING = "warn"
    SKIPPED = "skip"


@dataclass
class Finding:
    subject: str
    verdict: CheckStatus = CheckStatus.OK
    detail: str = ""

    @property
    def passed(self) -> bool:
        return self.verdict is CheckStatus.OK

    def __str__(self) -> str:
        line = f"{self.verdict:<4}  {self.subject}" + (f": {self.detail}" if self.detail else "")
        return tokens.hide(" ".join(line.splitlines()), MASK)


@dataclass(frozen=True, kw_only=True)
class LiveOptions:
    actor: Person | None = None
    dm_user: str = ""  # The id of whoever gets the DM. By default the actor, or else an admin.
    may_write_ticket: bool = False


class Skip(Exception):
    """Raised in a step that cannot be tried. The message says why."""


@dataclass
class LiveCheck:
    """Its findings may be pasted in public, so they name no person and quote no ticket."""

    connection: Connection
    options: LiveOptions
    findings: list[Finding] = field(default_factory=list)

    @contextmanager
    def step(
        self, name: str, *, essential: bool = True, shows_health: bool = False
    ) -> Iterator[Finding]:
        """Whatever the step raises becomes its finding, and the check goes on."""
        conclusive = False  # An outage says nothing of the connection's health.
        finding = Finding(f"{self.connection} ({self.connection.workspace.slug}): {name}")
        failed = CheckStatus.FAILED if essential else CheckStatus.WARNING
        try:
            yield finding
            conclusive = True
        except Skip as why:
            finding.verdict, finding.detail = CheckStatus.SKIPPED, str(why)
        except ServiceError as error:
            finding.verdict, finding.detail = failed, str(error)
            conclusive = isinstance(error, Permanent)
        except Exception as error:  # Its message could quote the answer.
            logger.exception("live_check.crashed")
            finding.verdict = failed
            finding.detail = (
                f"Relay could not read the answer ({type(error).__name__}). Check the service's"
                " address. If that is right, please report this as a bug."
            )
        finding.detail = mask(finding.detail, self.connection.secrets.values())
        if shows_health and conclusive:
            clients.set_health(self.connection, problem=finding.detail)
        self.findings.append(finding)
