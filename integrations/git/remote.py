"""Where a repo really lives, and what git's complaints about it mean."""

import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from integrations import addresses
from integrations.errors import BadCredentials, NotFound, Permanent, Retryable, ServiceError
from integrations.git.command import GitFailed

COMPLAINTS: tuple[tuple[str, type[ServiceError], str], ...] = (
    (
        r"create or update workflow",
        Permanent,
        "The token may not change CI workflow files, so the push was refused.",
    ),
    (
        r"Authentication failed|could not read Username|error: 40[13]",
        BadCredentials,
        "The repo's server wants a token with access to it.",
    ),
    (r"error: 30\d", Permanent, "The repo has moved. Enter its new address in Settings."),
    (r"dubious ownership", Permanent, "The repo's folder belongs to another user of the host."),
    (
        r"not found|does not appear to be a git repository|is this a git repository",
        NotFound,
        "There is no git repo at that address, or the token cannot see it.",
    ),
    (
        r"branch is currently checked out",
        Permanent,
        "The branch is checked out in that folder, and Relay changes nobody's working copy.",
    ),
    (r"remote rejected", Permanent, "The repo's server refused the push."),
)


@dataclass(frozen=True)
class Remote:
    """An HTTP(S) address or an absolute path."""

    url: str
    token: str = field(default="", repr=False)
    public_only: bool = False  # Refuse the host's own folders and the network around it.

    def __post_init__(self) -> None:
        if not self.url.startswith(("/", "https://", "http://")):
            raise Permanent("A repo's address must be an HTTPS URL or an absolute path.")
        if "@" in urlsplit(self.url).netloc:
            raise Permanent("A repo's address must not hold a user name or token.")
        if self.public_only and not self.url.startswith("https://"):
            raise Permanent("Only a site superuser can add a local path.")

    @property
    def is_local(self) -> bool:
        return self.url.startswith("/")

    def settings(self) -> dict[str, str]:
        """What git needs in order to talk to it."""
        settings = {}
        if self.token and not self.is_local:
            basic = b64encode(f"x-access-token:{self.token}".encode()).decode()
            settings[f"http.{self.url}.extraHeader"] = f"Authorization: Basic {basic}"
        if self.public_only:
            address = urlsplit(self.url)
            host, port = address.hostname or "", address.port or 443
            found = addresses.resolve(host, port, allow_private=False)
            pinned = ",".join(f"[{ip}]" if ":" in ip else ip for ip in found)
            settings["http.curloptResolve"] = f"{host}:{port}:{pinned}"
        return settings


def explain(failure: GitFailed) -> ServiceError:
    for pattern, kind, message in COMPLAINTS:
        if re.search(pattern, failure.detail):
            return kind(message)
    return Retryable("The repo's server could not be reached.")
