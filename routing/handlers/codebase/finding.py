"""The files that best fit some words, from the index as far as it is ready."""

from dataclasses import dataclass, replace

from integrations import code_index
from integrations.chat import code
from integrations.code_index import Found
from routing.handlers.codebase import terms
from routing.handlers.codebase.view import View
from routing.workspaces import repos

MAX_BYTES_INDEXED_AT_ONCE = 1_000_000  # More than this is left to a job.
MIN_SHARE_OF_BEST = 0.3


@dataclass(frozen=True)
class Findings:
    view: View  # At the commit that was searched, which is the one to cite.
    files: list[Found]
    note: str = ""
    absent: tuple[str, ...] = ()  # Words that no file holds. Known only from a whole index.


def find(view: View, words: str, *, limit: int) -> Findings:
    found = _search(view, words, limit)
    least = found.files[0].score * MIN_SHARE_OF_BEST if found.files else 0
    return replace(found, files=[file for file in found.files if file.score > least])


def _search(view: View, words: str, limit: int) -> Findings:
    index, note = repos.code_index(view.mirror), ""
    if view.snapshot.id in (index.commit, view.mirror.find("HEAD")):  # No other branch is indexed.
        if index.update(view.snapshot, max_bytes=MAX_BYTES_INDEXED_AT_ONCE):
            absent = tuple(filter(index.lacks, terms.of(words).values()))
            return Findings(view, code_index.search(index, words, limit=limit), absent=absent)
        repos.request_refresh(view.repo)
        note = f"I'm still indexing {code(view.repo.name)}, so"
        if index.commit and view.mirror.find(index.commit):
            files = code_index.search(index, words, limit=limit)
            return Findings(view.at(index.commit), files, f"{note} I searched an earlier commit.")
        note += " this was a rougher search."
    return Findings(view, code_index.search_unindexed(view.snapshot, words, limit=limit), note)
