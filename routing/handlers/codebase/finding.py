"""The files that best fit some words, from the index as far as it is ready."""

from dataclasses import dataclass

from integrations import code_index
from integrations.chat import code
from integrations.code_index import Found
from routing.handlers.codebase.view import View
from routing.workspaces import repos

MAX_BYTES_INDEXED_AT_ONCE = 1_000_000  # More than this is left to a job.
MIN_SHARE_OF_BEST = 0.3


@dataclass(frozen=True)
class Findings:
    view: View  # At the commit that was searched, which is the one to cite.
    files: list[Found]
    note: str = ""


def find(view: View, words: str, *, limit: int) -> Findings:
    view, files, note = _search(view, words, limit)
    close = [file for file in files if file.score > files[0].score * MIN_SHARE_OF_BEST]
    return Findings(view, close, note)


def _search(view: View, words: str, limit: int) -> tuple[View, list[Found], str]:
    index, note = repos.code_index(view.mirror), ""
    if view.snapshot.id in (index.commit, view.mirror.find("HEAD")):  # No other branch is indexed.
        if index.update(view.snapshot, max_bytes=MAX_BYTES_INDEXED_AT_ONCE):
            return view, code_index.search(index, words, limit=limit), ""
        repos.request_refresh(view.repo)
        note = f"I'm still indexing {code(view.repo.name)}, so"
        if index.commit and view.mirror.find(index.commit):
            files = code_index.search(index, words, limit=limit)
            return view.at(index.commit), files, f"{note} I searched an earlier commit."
        note += " this was a rougher search."
    return view, code_index.search_unindexed(view.snapshot, words, limit=limit), note
