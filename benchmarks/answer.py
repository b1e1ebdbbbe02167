"""Answers without Claude on a large real tree: a repo made of Django's installed source.

Each question goes from a fake Slack through a real `relay serve` and back.
Run: python -m benchmarks.answer [--copies 10]
"""

import re
import shutil
import subprocess
import time
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import django

from tests.fakes.slack import FakeSlack
from tests.support.relay import Relay

TARGET_SECONDS = 1

# Each with the file that answers it. The labels are model-labelled.
QUESTIONS = {
    "where is slugify defined?": "utils/text.py",
    "where is ValidationError defined?": "core/exceptions.py",
    "what does get_object_or_404 do?": "shortcuts.py",
    "how is the CSRF token checked?": "middleware/csrf.py",
    "how are passwords hashed?": "contrib/auth/hashers.py",
    "where is the session cookie age set?": "conf/global_settings.py",
    "how does the paginator work?": "core/paginator.py",
    "where do we send email over SMTP?": "core/mail/backends/smtp.py",
    "how are migrations autodetected?": "db/migrations/autodetector.py",
    "where is the login_required decorator?": "contrib/auth/decorators.py",
    "how does QuerySet.bulk_create work?": "db/models/query.py",
    "which file parses multipart uploads?": "http/multipartparser.py",
    "how are URLs reversed?": "urls/base.py",
    "where is the gzip middleware?": "middleware/gzip.py",
    "how do atomic transactions use savepoints?": "db/transaction.py",
    "where are signals dispatched to receivers?": "dispatch/dispatcher.py",
    "how is the password reset token generated?": "contrib/auth/tokens.py",
    "where is the redis cache backend?": "core/cache/backends/redis.py",
    "where is “This field is required.” shown?": "forms/fields.py",
    "how does the autoreloader watch files?": "utils/autoreload.py",
}
# Timed only. The first is made of the commonest words in the tree.
OTHER_QUESTIONS = (
    "where does self return the name, value and type of a model field object when None?",
    "what changed today?",
    "who last changed paginator.py?",
)


def make_repo(folder: Path, *, copies: int = 1) -> int:
    """Returns the number of files. Each copy's source differs, so that none is folded away."""
    ignored = shutil.ignore_patterns("__pycache__")
    for number in range(copies):
        copy = folder / f"django{number or ''}"
        shutil.copytree(Path(django.__file__).parent, copy, ignore=ignored)
        for path in copy.rglob("*.py") if number else ():
            path.write_bytes(path.read_bytes() + b"# %d\n" % number)
    files = sum(path.is_file() for path in folder.rglob("*"))
    commit_all(folder)
    return files


def commit_all(folder: Path) -> None:
    git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for command in ["init", "-q"], ["add", "--force", "."], ["commit", "-qm", "Import"]:
        subprocess.run([*git, *command], cwd=folder, check=True, capture_output=True)


def ask(slack: FakeSlack, question: str) -> tuple[float, str]:
    started = time.time()
    reply = slack.wait_for_reply(slack.say(f"@Relay {question}"))
    return float(reply.ts) - started, reply.text


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=1)
    copies = parser.parse_known_args()[0].copies
    with (
        TemporaryDirectory() as scratch,
        FakeSlack(rate_limits=False) as slack,
        Relay(Path(scratch, "home"), **slack.env) as relay,
    ):
        source = Path(scratch, "source")
        files = make_repo(source, copies=copies)
        relay.python(
            "from routing.workspaces.repos import refresh_and_index;"
            "workspace = Workspace.objects.create(slug='bench', name='Bench');"
            f"refresh_and_index(workspace.repos.create(name='django', url={str(source)!r}))"
        )
        relay.run("connect", "slack", "--workspace", "bench")
        relay.serve()
        slack.hook = f"{relay.url}/hooks/bench/slack"
        ask(slack, "where is the version?")  # Waits for the built-in model to load.
        answers = {question: ask(slack, question) for question in (*QUESTIONS, *OTHER_QUESTIONS)}
        routes = [decision["route"] for decision in relay.log("bench")[1:]]

    places = []
    for question, (seconds, text) in answers.items():
        cited = list(dict.fromkeys(re.findall(r"`django\d*/([^`:]+)", text)))
        place = cited.index(wanted) + 1 if (wanted := QUESTIONS.get(question)) in cited else 0
        places.append(place)
        print(f"{seconds * 1000:5.0f} ms  {place or '-'}  {question}")
    times = [seconds for seconds, _ in answers.values()]
    print(f"Django {django.__version__}, {files} files")
    print(f"routed to an answer: {routes.count('answer')} of {len(answers)}")
    print(f"median {median(times) * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms")
    print(f"right file first: {places.count(1)}, listed: {sum(map(bool, places))}", end=" ")
    print(f"of {len(QUESTIONS)}")
    if max(times) >= TARGET_SECONDS:
        raise SystemExit(f"The slowest answer took over {TARGET_SECONDS} s.")


if __name__ == "__main__":
    main()
