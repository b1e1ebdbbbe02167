"""Real git repositories for tests to point Relay at."""

import os
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True)
class Link:
    target: str


class Origin:
    """A bare repository whose default branch is `main`."""

    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--quiet", "--bare", "--initial-branch=main")

    def git(self, *arguments, stdin=None):
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            ["git", *arguments], cwd=self.path, env=environment, input=stdin, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    @property
    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()

    def commit(self, files, *, message="Change things", branch="main", author="Ana", when=None):
        """`files` maps a path to text, bytes, a Link, or None to delete it. Returns the id."""
        branches = self.branches
        parent = branch if branch in branches else "main"
        at = int((when or datetime.now(UTC)).timestamp())
        stream = f"commit refs/heads/{branch}\n".encode()
        stream += f"committer {author} <dev@example.com> {at} +0000\n".encode() + _data(message)
        stream += f"from refs/heads/{parent}^0\n".encode() if parent in branches else b""
        for path, content in files.items():
            if content is None:
                stream += f"D {path}\n".encode()
            elif isinstance(content, Link):
                stream += f"M 120000 inline {path}\n".encode() + _data(content.target)
            else:
                mode = "100755" if path.endswith(".sh") else "100644"
                stream += f"M {mode} inline {path}\n".encode() + _data(content)
        self.git("fast-import", "--quiet", stdin=stream)
        return self.git("rev-parse", branch)


def _data(content):
    data = content.encode() if isinstance(content, str) else content
    return b"data %d\n%s\n" % (len(data), data)
