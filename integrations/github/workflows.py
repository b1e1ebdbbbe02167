"""Workflow runs, their logs, and commit statuses."""

import re
from collections.abc import Mapping
from itertools import islice
from urllib.parse import quote

import httpx2

from integrations import http
from integrations.errors import NotFound, Retryable, ServiceError
from integrations.github.api import GitHubApi, RequestDeclined, repo_path
from integrations.github.types import CheckResult, Checks, CommitStatus, WorkflowJob, WorkflowRun

MAX_RUNS = 100
LOG_BYTES = 200_000
LOG_CHARACTERS = 20_000
TIMESTAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ", re.MULTILINE)


class Workflows(GitHubApi):
    def checks(self, slug: str, sha: str) -> Checks:
        """From Actions and commit statuses, as a fine-grained token cannot call the Checks API."""
        results: list[CheckResult] = []
        unread = []
        for source in self._workflow_results, self.statuses:
            try:
                results += source(slug, sha)
            except RequestDeclined as refusal:
                unread.append(str(refusal))
        return Checks(sorted(results, key=lambda one: (not one.failed, one.finished)), unread)

    def _workflow_results(self, slug: str, sha: str) -> list[CheckResult]:
        runs = self.runs(slug, sha=sha, limit=MAX_RUNS)
        newest = {(run.name, run.event): run for run in reversed(runs)}
        results: list[CheckResult] = []
        for run in newest.values():
            jobs = self.jobs(slug, run.id) if run.failed or not run.finished else []
            results += jobs if any(job.failed for job in jobs) else [run]
        return results

    def statuses(self, slug: str, sha: str) -> list[CheckResult]:
        path = f"{repo_path(slug)}/commits/{_segment(sha)}/status"
        return [*map(CommitStatus.parse, self.each(path, under="statuses"))]

    def tip(self, slug: str, ref: str) -> tuple[str, str] | None:
        """The id and subject of the commit that a branch or tag is at, if there is one."""
        try:
            found = self.get(f"{repo_path(slug)}/commits/{_segment(ref)}", per_page=1)
        except RequestDeclined as refusal:
            if refusal.status == 422:
                return None
            raise
        return found["sha"], found["commit"]["message"].partition("\n")[0]

    def runs(self, slug: str, *, sha: str = "", limit: int = 20) -> list[WorkflowRun]:
        """Newest first."""
        query = {"head_sha": sha} if sha else {}
        found = self.each(f"{repo_path(slug)}/actions/runs", under="workflow_runs", **query)
        return [WorkflowRun.parse(run) for run in islice(found, limit)]

    def run(self, slug: str, run_id: int) -> WorkflowRun:
        return WorkflowRun.parse(self.get(_run_path(slug, run_id)))

    def jobs(self, slug: str, run_id: int) -> list[WorkflowJob]:
        found = self.each(f"{_run_path(slug, run_id)}/jobs", under="jobs")
        return [WorkflowJob.parse(job) for job in found]

    def job_log(self, slug: str, job_id: int) -> str:
        """The end of a job's log, or of the part up to its last error."""
        path = f"{repo_path(slug)}/actions/jobs/{job_id:d}/logs"
        link = self.call("GET", path, follow_redirects=False).headers["Location"]
        log = TIMESTAMP.sub("", _download_end(link))
        # What follows the last error is the runner cleaning up.
        before, error, after = log.rpartition("##[error]")
        if error:
            log = before + error + after.partition("\n")[0]
        return log[-LOG_CHARACTERS:]

    def log_or_reason(self, slug: str, job: WorkflowJob) -> str:
        try:
            return self.job_log(slug, job.id)
        except ServiceError as error:  # Logs expire, and a cancelled job may have none.
            return f"(No log. {error})"

    def dispatch(
        self, slug: str, workflow: str, *, ref: str, inputs: Mapping[str, str]
    ) -> int | None:
        """Start a run and return its id, if the server gives it. Every call starts another."""
        path = f"{_workflow_path(slug, workflow)}/dispatches"
        response = self.call("POST", path, json={"ref": ref, "inputs": dict(inputs)})
        return response.json()["workflow_run_id"] if response.content else None

    def cancel(self, slug: str, run_id: int) -> None:
        """Ask for a run to stop. It goes on for a moment, and may yet succeed."""
        try:
            self.call("POST", f"{_run_path(slug, run_id)}/cancel")
        except RequestDeclined as refusal:
            if refusal.status != 409:  # It has ended, or has not begun.
                raise


def _run_path(slug: str, run_id: int) -> str:
    return f"{repo_path(slug)}/actions/runs/{run_id:d}"


def _workflow_path(slug: str, workflow: str) -> str:
    return f"{repo_path(slug)}/actions/workflows/{_segment(workflow)}"


def _segment(name: str) -> str:
    if not name.strip("."):
        raise NotFound("GitHub has nothing by that name.")
    return quote(name, safe="")


def _download_end(link: str) -> str:
    """The link is signed and on another host, so it is fetched without the token."""
    end = b""
    try:
        with httpx2.stream("GET", link, timeout=http.TIMEOUT) as response:
            for chunk in response.raise_for_status().iter_bytes(LOG_BYTES):
                end = (end + chunk)[-LOG_BYTES:]
    except httpx2.HTTPError:
        raise Retryable("GitHub did not hand over the log.") from None
    return end.decode(errors="replace")
