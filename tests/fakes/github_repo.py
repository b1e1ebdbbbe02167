"""What the fake GitHub remembers of one repository."""

import hashlib
import itertools
import re
import subprocess
from datetime import UTC, datetime

IDS = itertools.count(22_000_000_001)
DIFF = """\
diff --git a/shop/auth.py b/shop/auth.py
--- a/shop/auth.py
+++ b/shop/auth.py
@@ -1,2 +1,3 @@
 def login(user):
+    audit(user.name)
     return session(user)
"""


class FakeRepo:
    """With `bare`, the path of a real bare repository, branches and diffs come from git."""

    def __init__(self, slug, *, web_url, bare=None, default_branch="main"):
        self.slug, self.bare, self.default_branch = slug, bare, default_branch
        self.url = f"{web_url}/{slug}"
        self.pulls, self.reviews, self.runs, self.statuses = [], [], [], []
        self.workflows, self.diffs, self.logs = {}, {}, {}
        self.comments, self.merges, self.subjects = [], {}, {}
        self.allows_drafts = True
        self.largest_diff = 1_000_000
        self.on_dispatch = lambda run: None
        self.on_cancel = lambda run: self.finish(run, "cancelled")
        self._branches = {}
        self.add_branch(default_branch)

    def add_branch(self, name):
        return self._branches.setdefault(name, hashlib.sha1(name.encode()).hexdigest())

    def push(self, branch):
        self._branches[branch] = hashlib.sha1(self._branches[branch].encode()).hexdigest()

    def sha(self, branch):
        if not self.bare:
            return self._branches.get(branch)
        return self._git("rev-parse", "--verify", "-q", f"refs/heads/{branch}").strip() or None

    def has_commits(self, *, head, base):
        if not self.bare:
            return head != base
        return bool(self._git("rev-list", f"refs/heads/{base}..refs/heads/{head}"))

    def add_pull(
        self,
        *,
        head,
        title="A change",
        body=None,
        diff=None,
        number=None,
        base=None,
        fork=None,
        **fields,
    ):
        number = number or max((pull["number"] for pull in self.pulls), default=0) + 1
        pull = {
            "id": next(IDS),
            "number": number,
            "title": title,
            "body": body,
            "state": "open",
            "draft": False,
            "merged_at": None,
            "html_url": f"{self.url}/pull/{number}",
            "user": {"login": "ana"},
            "head": {
                "ref": head,
                "sha": self.sha(head) or self.add_branch(head),
                "repo": {"full_name": fork or self.slug},
            },
            "base": {"ref": base or self.default_branch, "repo": {"full_name": self.slug}},
            "requested_reviewers": [],
            **fields,
        }
        self.pulls.append(pull)
        self.diffs[number] = diff
        return pull

    def merge(self, pull, commit, *, subjects=("Work",)):
        """Record that `commit` merged it. `subjects` are those of its own commits."""
        pull.update(state="closed", merged_at=datetime.now(UTC).isoformat())
        self.merges[pull["number"]], self.subjects[pull["number"]] = commit, subjects

    def comment(self, pull, body, *, path, line, by="cy"):
        place = {"pull": pull["number"], "path": path, "line": line}
        self.comments.append({**place, "body": body, "user": {"login": by}})

    def current(self, pull):
        """A pull request follows its branch."""
        pull["head"]["sha"] = self.sha(pull["head"]["ref"]) or pull["head"]["sha"]
        return pull

    def diff(self, pull):
        if given := self.diffs[pull["number"]]:
            return given
        if self.bare:
            return self._git("diff", f"{pull['base']['ref']}...{pull['head']['ref']}", "--")
        return DIFF

    def files(self, pull):
        files = []
        for part in re.split(r"^diff --git ", self.diff(pull), flags=re.MULTILINE)[1:]:
            file = {"filename": part.partition("\n")[0].partition(" b/")[2], "status": "modified"}
            if "\n@@" in part:
                file["patch"] = part[part.index("\n@@") + 1 :].rstrip("\n")
            files.append(file)
        return files

    def is_in_diff(self, pull, path, line):
        patch = next((f.get("patch", "") for f in self.files(pull) if f["filename"] == path), "")
        hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))?", patch, flags=re.MULTILINE)
        return any(0 <= line - int(start) < int(count or 1) for start, count in hunks)

    def add_workflow(self, name, inputs=None):
        """`inputs` says of each input whether it is required."""
        self.workflows[name] = inputs or {}

    def add_run(self, *, sha=None, branch=None, name="CI", inputs=None):
        run_id, branch = next(IDS), branch or self.default_branch
        run = {
            "id": run_id,
            "name": name,
            "event": "push" if inputs is None else "workflow_dispatch",
            "status": "queued",
            "conclusion": None,
            "head_branch": branch,
            "head_sha": sha or self.sha(branch),
            "html_url": f"{self.url}/actions/runs/{run_id}",
            "inputs": inputs,
            "jobs": [],
        }
        self.runs.append(run)
        return run

    def finish(self, run, conclusion, *, log="", job="test"):
        job_id = next(IDS)
        ended = {"status": "completed", "conclusion": conclusion}
        steps = [
            {"name": "Set up job", "status": "completed", "conclusion": "success"},
            {"name": f"Run {job}", **ended},
        ]
        url = f"{run['html_url']}/job/{job_id}"
        self.logs[job_id] = "".join(
            f"2027-01-02T07:00:00.0000000Z {line}\n" for line in log.splitlines()
        )
        run["jobs"].append({"id": job_id, "name": job, "html_url": url, "steps": steps, **ended})
        run.update(ended)

    def _git(self, *arguments):
        command = ["git", "--git-dir", self.bare, *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout
