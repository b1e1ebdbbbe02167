"""How often the code index finds the right file, and how fast, beside plain BM25 and `git grep`.

Run: python -m benchmarks.code_search [--questions FILE --repos FOLDER] [--copies 1 10]

FILE is JSON Lines with `repo`, `question` and `files`. FOLDER holds a folder or a tar file for
each repo. Speed is measured on Django's installed source, copied as often as `--copies` says.
"""

import json
import math
import re
import resource
import shutil
import subprocess
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import bm25s

from benchmarks.answer import QUESTIONS, commit_all, make_repo
from integrations.code_index import CodeIndex, meaning, search, words
from integrations.git import Mirror, Remote, Snapshot

Ranker = Callable[[str], list[str]]


def mirrored(source: Path) -> Mirror:
    mirror = Mirror(source.with_name(f"{source.name}.git"), Remote(str(source)))
    mirror.refresh()
    return mirror


def plain_bm25(snapshot: Snapshot) -> Ranker:
    """Whole files, with the same split and stemmed words as Relay's index."""
    texts = dict(snapshot.read_many(snapshot.sizes))
    paths, model = list(texts), bm25s.BM25()
    model.index([words.terms(f"{path} {texts[path]}") for path in paths], show_progress=False)

    def rank(question: str) -> list[str]:
        scores = model.get_scores(words.terms(question))
        return [paths[number] for number in scores.argsort()[::-1][:5]]

    return rank


def plain_words(question: str) -> list[str]:
    found = dict.fromkeys(re.findall(r"\w{3,}", question.lower()))
    return [word for word in found if word not in words.STOP_WORDS]


def git_grep(snapshot: Snapshot) -> Ranker:
    """Files by how many of the question's words they hold, with rare words counting more."""

    def rank(question: str) -> list[str]:
        scores: Counter[str] = Counter()
        for word in plain_words(question):
            paths = snapshot.holding(word)
            scores.update({path: math.log(len(snapshot.entries) / len(paths)) for path in paths})
        return [path for path, _ in scores.most_common(5)]

    return rank


def relay(directory: Path, *, rerank: bool) -> Ranker:
    """Opens the index for each question, as an answer does."""
    return lambda question: [
        file.path for file in search(CodeIndex(directory), question, limit=5, rerank=rerank)
    ]


def accuracy(questions: Path, repos: Path, scratch: Path) -> None:
    cases = defaultdict(list)
    for line in questions.read_text().splitlines():
        case = json.loads(line)
        cases[case["repo"]].append(case)
    totals = defaultdict(list)
    for name, its_cases in cases.items():
        if (repos / name).is_dir():
            shutil.copytree(repos / name, scratch / name, ignore=shutil.ignore_patterns(".git"))
        else:
            shutil.unpack_archive(next(repos.glob(f"{name}.tar*")), scratch, filter="data")
        commit_all(scratch / name)
        snapshot, directory = mirrored(scratch / name).at(), scratch / f"{name}.index"
        CodeIndex(directory).update(snapshot)
        for label, rank in {
            "git grep": git_grep(snapshot),
            "plain BM25": plain_bm25(snapshot),
            "Relay, before reranking": relay(directory, rerank=False),
            "Relay": relay(directory, rerank=True),
        }.items():
            marks = [
                [path in case["files"] for path in rank(case["question"])] for case in its_cases
            ]
            totals[label] += marks
            report(name, label, marks)
    for label, marks in totals.items():
        report("all", label, marks)


def report(repo: str, label: str, marks: list[list[bool]]) -> None:
    first, five = (sum(any(row[:count]) for row in marks) / len(marks) for count in (1, 5))
    print(f"{repo:12} {label:24} first {first:6.1%}  among five {five:6.1%}  of {len(marks)}")


def speed(copies: int, scratch: Path) -> None:
    source, directory = scratch / f"django{copies}", scratch / f"django{copies}.index"
    files, mirror = make_repo(source, copies=copies), mirrored(source)
    started = perf_counter()
    CodeIndex(directory).update(mirror.at())
    built = perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{files} files: indexed in {built:.1f} s; the process's peak so far is {peak:.0f} MB")

    def grep(question: str) -> list[str]:
        command = ["git", "grep", "-Iil", "-E", "|".join(plain_words(question)), "HEAD"]
        return subprocess.check_output(command, cwd=mirror.directory, text=True).split()

    for label, rank in {
        "git grep": grep,
        "Relay, before reranking": relay(directory, rerank=False),
        "Relay": relay(directory, rerank=True),
    }.items():
        rank("version")
        times = []
        for question in QUESTIONS:
            started = perf_counter()
            rank(question)
            times.append((perf_counter() - started) * 1000)
        print(f"  {label:24} median {median(times):5.0f} ms, slowest {max(times):5.0f} ms")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=Path)
    parser.add_argument("--repos", type=Path)
    parser.add_argument("--copies", type=int, nargs="*", default=[1, 10])
    options = parser.parse_args()
    if bool(options.questions) != bool(options.repos):
        parser.error("Give --questions and --repos together.")
    meaning.download()
    with TemporaryDirectory() as scratch:
        for copies in options.copies:
            speed(copies, Path(scratch))
        if options.questions:
            accuracy(options.questions, options.repos, Path(scratch))


if __name__ == "__main__":
    main()
