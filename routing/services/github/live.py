"""GitHub's live check: read each repo, a pull request and a CI run. It changes nothing."""

from integrations.github import GitHub
from routing.services.live_check import LiveCheck, Skip


def check(live: LiveCheck, client: GitHub) -> None:
    workspace = live.connection.workspace
    with live.step("sign in", shows_health=True) as signed_in:
        client.check()
    if not signed_in.passed:
        return
    slugs = sorted(set(workspace.repos.exclude(github="").values_list("github", flat=True)))
    for slug in slugs:
        _read(live, client, slug)
    if not slugs:
        with live.step("read a repo"):
            raise Skip("No repo in Settings → Repos is on GitHub.")


def _read(live: LiveCheck, client: GitHub, slug: str) -> None:
    with live.step(f"read {slug}") as read:
        repository = client.repository(slug)
        tip = client.tip(slug, repository.default_branch)
    if not read.passed:
        return
    with live.step(f"read a pull request of {slug}"):
        if not (pulls := client.pulls(slug, state="all", limit=1)):
            raise Skip("There are none.")
        client.files(slug, client.pull(slug, pulls[0].number).number)
    with live.step(f"read the commit statuses of {slug}"):
        if tip is None:
            raise Skip("It has no commits.")
        client.statuses(slug, tip[0])
    with live.step(f"read a CI run of {slug}") as listed:
        if not (runs := [run for run in client.runs(slug) if run.finished]):
            raise Skip("None has finished.")
        jobs = [job for job in client.jobs(slug, runs[0].id) if job.conclusion != "skipped"]
    if listed.passed and jobs:
        with live.step(f"read a CI log of {slug}", essential=False):  # Logs expire.
            client.job_log(slug, jobs[0].id)
