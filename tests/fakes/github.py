"""A GitHub that keeps state and refuses what the real one documents that it refuses."""

import json
import re
from urllib.parse import unquote

from tests.fakes.github_repo import IDS, FakeRepo
from tests.fakes.server import Answer, FakeServer

ROUTES = []


class Refusal(Exception):
    def __init__(self, status, message, *errors, headers=None):
        body = {"message": message, "status": str(status)} | ({"errors": errors} if errors else {})
        self.answer = Answer(body, status, headers or {})


def invalid(**error):
    return Refusal(422, "Validation Failed", {"resource": "PullRequest", "code": "custom", **error})


def route(method, pattern, permission):
    def register(function):
        ROUTES.append((method, re.compile(pattern), permission, function))
        return function

    return register


def one(items, **wanted):
    [(field, value)] = wanted.items()
    for item in items:
        if str(item[field]) == value:
            return item
    raise Refusal(404, "Not Found")


def fields(call, *, required=(), optional=()):
    body = call.json
    assert set(body) <= {*required, *optional}, f"GitHub has no such field: {set(body)}"
    if missing := [name for name in required if not body.get(name)]:
        raise Refusal(422, f'Invalid request.\n\n"{missing[0]}" wasn\'t supplied.')
    if len(body.get("title", "")) > 256 or len(body.get("body", "")) > 65_536:
        raise invalid(message="title or body is too long")
    return body


def page(call, items, *, under=None):
    size = min(int(call.query.get("per_page", [30])[0]), 100)
    number = int(call.query.get("page", [1])[0])
    shown = items[(number - 1) * size : number * size]
    link = f'<http://{call.headers["Host"]}{call.path}?page={number + 1}>; rel="next"'
    body = {"total_count": len(items), under: shown} if under else shown
    return Answer(body, headers={"Link": link} if number * size < len(items) else {})


class FakeGitHub(FakeServer):
    token = "github_pat_11FAKE0000_0123456789abcdefghij"
    login = "relay-acme"

    def __init__(self):
        super().__init__()
        self.repos = {}
        self.renamed = {}
        self.withheld = set()  # Permissions that the token lacks, such as "actions=write".

    def add_repo(self, slug, **options):
        self.repos[slug] = FakeRepo(slug, web_url=self.url, **options)
        return self.repos[slug]

    def handle(self, call):
        if call.path.startswith("/signed-logs/"):
            assert "Authorization" not in call.headers, "The token was sent to the log's host."
            job_id = int(call.path.rpartition("/")[2])
            log = next(r.logs[job_id] for r in self.repos.values() if job_id in r.logs)
            return Answer("BlobNotFound", 404) if log is None else Answer(log)
        assert call.headers["User-Agent"]
        assert call.headers["X-GitHub-Api-Version"] == "2026-03-10"
        assert call.headers["Accept"].startswith("application/vnd.github")
        try:
            answer = self._dispatch(call)
        except Refusal as refusal:
            return refusal.answer
        # Frozen under the lock, since tests change these values from another thread.
        answer.body = json.loads(json.dumps(answer.body))
        return answer

    def _dispatch(self, call):
        if call.headers["Authorization"] != f"Bearer {self.token}":
            raise Refusal(401, "Bad credentials")
        if (call.method, call.path) == ("GET", "/user"):
            return Answer({"login": self.login, "id": 1})
        found = re.fullmatch(r"/repos/([^/]+/[^/]+)(.*)", call.path)
        slug, rest = found.groups() if found else (None, "")
        if slug in self.renamed:
            location = {"Location": f"{self.url}/repos/{self.renamed[slug]}{rest}"}
            return Answer({}, 301 if call.method == "GET" else 307, location)
        for method, pattern, permission, function in ROUTES:
            if slug in self.repos and method == call.method and (match := pattern.fullmatch(rest)):
                if permission in self.withheld:
                    message = "Resource not accessible by personal access token"
                    needed = {"X-Accepted-GitHub-Permissions": permission}
                    raise Refusal(403, message, headers=needed)
                return function(call, self.repos[slug], *map(unquote, match.groups()))
        raise Refusal(404, "Not Found")


@route("GET", "", "metadata=read")
def get_repository(call, repo):
    return Answer(
        {"full_name": repo.slug, "default_branch": repo.default_branch, "html_url": repo.url}
    )


@route("GET", "/pulls", "pull_requests=read")
def list_pulls(call, repo):
    state = call.query.get("state", ["open"])[0]
    pulls = [repo.current(p) for p in reversed(repo.pulls) if state in ("all", p["state"])]
    owner, _, branch = call.query.get("head", [""])[0].partition(":")
    if branch:
        ours = repo.slug.startswith(f"{owner}/")
        pulls = [pull for pull in pulls if ours and pull["head"]["ref"] == branch]
    return page(call, pulls)


@route("POST", "/pulls", "pull_requests=write")
def create_pull(call, repo):
    body = fields(call, required=("head", "base", "title"), optional=("body", "draft"))
    head, base = body["head"], body["base"]
    for field in ("head", "base"):
        if not repo.sha(body[field]):
            raise invalid(field=field, code="invalid")
    if any(pull["head"]["ref"] == head and pull["state"] == "open" for pull in repo.pulls):
        raise invalid(message=f"A pull request already exists for {head}.")
    if not repo.has_commits(head=head, base=base):
        raise invalid(message=f"No commits between {base} and {head}")
    if body.get("draft") and not repo.allows_drafts:
        raise invalid(message="Draft pull requests are not supported in this repository.")
    made = {**body, "user": {"login": FakeGitHub.login}}
    return Answer(repo.add_pull(**made), 201)


@route("GET", r"/pulls/(\d+)", "pull_requests=read")
def get_pull(call, repo, number):
    pull = repo.current(one(repo.pulls, number=number))
    if call.headers["Accept"] != "application/vnd.github.diff":
        return Answer(pull)
    if len(repo.diff(pull)) > repo.largest_diff:
        raise Refusal(406, "Sorry, the diff exceeded the maximum number of lines")
    return Answer(repo.diff(pull))


@route("PATCH", r"/pulls/(\d+)", "pull_requests=write")
def update_pull(call, repo, number):
    pull = one(repo.pulls, number=number)
    pull.update(fields(call, optional=("title", "body")))
    return Answer(pull)


@route("GET", r"/pulls/(\d+)/files", "pull_requests=read")
def list_files(call, repo, number):
    return page(call, repo.files(one(repo.pulls, number=number)))


@route("GET", r"/pulls/(\d+)/reviews", "pull_requests=read")
def list_reviews(call, repo, number):
    pull = one(repo.pulls, number=number)
    return page(call, [review for review in repo.reviews if review["pull"] == pull["number"]])


@route("POST", r"/pulls/(\d+)/reviews", "pull_requests=write")
def create_review(call, repo, number):
    pull = one(repo.pulls, number=number)
    body = fields(call, required=("event", "body"), optional=("commit_id", "comments"))
    for comment in body.get("comments", ()):
        if not repo.is_in_diff(pull, comment["path"], comment["line"]):
            raise Refusal(422, "Unprocessable Entity", "Line could not be resolved")
    url = f"{pull['html_url']}#pullrequestreview-{next(IDS)}"
    made = {"state": "COMMENTED", "user": {"login": FakeGitHub.login}}
    repo.reviews.append({**body, **made, "pull": pull["number"], "html_url": url})
    return Answer(repo.reviews[-1])


@route("GET", "/commits/([^/]+)", "contents=read")
def get_commit(call, repo, ref):
    if not repo.sha(ref):
        raise Refusal(422, f"No commit found for SHA: {ref}")
    return Answer({"sha": repo.sha(ref), "commit": {"message": f"Work on {ref}\n\nAnd why."}})


@route("GET", "/commits/([^/]+)/check-runs", "checks=read")
def list_checks(call, repo, ref):
    """A fine-grained token cannot be given this permission."""
    raise Refusal(403, "Resource not accessible by personal access token")


@route("GET", r"/pulls/(\d+)/comments", "pull_requests=read")
def list_comments(call, repo, number):
    pull = one(repo.pulls, number=number)
    return page(call, [note for note in repo.comments if note["pull"] == pull["number"]])


@route("GET", r"/pulls/(\d+)/commits", "pull_requests=read")
def list_commits(call, repo, number):
    subjects = repo.subjects.get(one(repo.pulls, number=number)["number"], ["Work"])
    return page(call, [{"commit": {"message": subject}} for subject in subjects])


@route("GET", r"/issues/(\d+)/events", "pull_requests=read")
def list_events(call, repo, number):
    commit = repo.merges.get(one(repo.pulls, number=number)["number"])
    events = [{"event": "merged", "commit_id": commit}] if commit else []
    return page(call, [{"event": "labeled", "commit_id": None}, *events])


@route("GET", "/commits/([^/]+)/status", "statuses=read")
def list_statuses(call, repo, ref):
    statuses = [status for status in repo.statuses if status["sha"] in (ref, repo.sha(ref))]
    return page(call, statuses, under="statuses")


@route("POST", "/actions/workflows/([^/]+)/dispatches", "actions=write")
def dispatch_workflow(call, repo, name):
    if name not in repo.workflows:
        raise Refusal(404, "Not Found")
    body = fields(call, required=("ref",), optional=("inputs",))
    inputs, declared = body.get("inputs", {}), repo.workflows[name]
    assert len(inputs) <= 25 and all(isinstance(value, str) for value in inputs.values())
    if not repo.sha(body["ref"]):
        raise Refusal(422, f"No ref found for: {body['ref']}")
    if unexpected := sorted(set(inputs) - set(declared)):
        raise Refusal(422, f"Unexpected inputs provided: {json.dumps(unexpected)}")
    if missing := [key for key, required in declared.items() if required and key not in inputs]:
        raise Refusal(422, f"Required input '{missing[0]}' not provided")
    run = repo.add_run(branch=body["ref"], name=name, inputs=inputs)
    repo.on_dispatch(run)
    return Answer({"workflow_run_id": run["id"], "html_url": run["html_url"]})


@route("GET", "/actions/runs", "actions=read")
def list_runs(call, repo):
    runs = repo.runs[::-1]
    for parameter, field in (("head_sha", "head_sha"), ("branch", "head_branch")):
        if parameter in call.query:
            runs = [run for run in runs if [run[field]] == call.query[parameter]]
    return page(call, runs, under="workflow_runs")


@route("GET", r"/actions/runs/(\d+)", "actions=read")
def get_run(call, repo, run_id):
    return Answer(one(repo.runs, id=run_id))


@route("GET", r"/actions/runs/(\d+)/jobs", "actions=read")
def list_jobs(call, repo, run_id):
    return page(call, one(repo.runs, id=run_id)["jobs"], under="jobs")


@route("POST", r"/actions/runs/(\d+)/cancel", "actions=write")
def cancel_run(call, repo, run_id):
    run = one(repo.runs, id=run_id)
    if run["status"] == "completed":
        raise Refusal(409, "Cannot cancel a workflow run that is completed.")
    repo.on_cancel(run)
    return Answer({}, 202)


@route("GET", r"/actions/jobs/(\d+)/logs", "actions=read")
def get_log(call, repo, job_id):
    if int(job_id) not in repo.logs:
        raise Refusal(410, "The logs have expired.")
    return Answer("", 302, {"Location": f"http://{call.headers['Host']}/signed-logs/{job_id}"})
