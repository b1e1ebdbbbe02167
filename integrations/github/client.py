from integrations.errors import BadCredentials
from integrations.github.api import repo_path
from integrations.github.pulls import Pulls
from integrations.github.types import Repository
from integrations.github.workflows import Workflows


class GitHub(Pulls, Workflows):
    """One token's view of GitHub. A `slug` is a repository's "owner/name"."""

    def check(self) -> str:
        """Prove that the token works, and return the login that it acts as."""
        if self.token.startswith("ghs_"):
            raise BadCredentials(
                "An app's installation token lasts only an hour. Use a personal access token."
            )
        return self.get("/user")["login"]

    def repository(self, slug: str) -> Repository:
        found = self.get(repo_path(slug))
        return Repository(found["full_name"], found["default_branch"], found["html_url"])
