"""The index of one repo's default branch. It holds only what `Snapshot` would show.

Files and chunks each have a Tantivy index, as BM25 compares a text's length with its peers'.
"""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from tantivy import Document, Index, IndexWriter, Query, Schema, SchemaBuilder

from integrations.code_index import chunks, paths, words
from integrations.errors import Permanent
from integrations.git import Snapshot

VERSION = 3  # Raise it when terms, chunks or masking change, and every index is built afresh.
WRITER_BYTES = 32_000_000
MARKER = "/"  # The path of the document that names the indexed commit. No file can have it.


def _schema(*searched: str) -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("path", stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("file", indexed=True, fast=True)
    builder.add_unsigned_field("line", stored=True)
    builder.add_bytes_field("content", stored=True)
    builder.add_bytes_field("title", stored=True)
    builder.add_text_field("body", tokenizer_name="whitespace")
    for name in searched:
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    return builder.build()


FILES = _schema("name")
CHUNKS = _schema("name", "defines", "unsplit")


class CodeIndex:
    """With no `directory` it lives in memory."""

    def __init__(self, directory: Path | None = None) -> None:
        self._directory = directory
        try:
            self._open()
        except ValueError:  # Damaged, or written by a Tantivy that this one cannot read.
            assert directory
            shutil.rmtree(directory / str(VERSION), ignore_errors=True)
            self._open()

    @property
    def commit(self) -> str:
        """The commit that is indexed, or "" before the first build has ended."""
        return _marker(self.files)

    def lacks(self, word: str) -> bool:
        """Whether no file holds the word in any form, or a name's parts in that order."""
        if not (terms := words.terms(word)):
            return False
        query = Query.term_query(CHUNKS, "body", terms[0])
        if len(terms) > 1:
            query = Query.phrase_query(CHUNKS, "body", [*terms])
        ways, searcher = [query, *in_other_case(word)], self.chunks.searcher()
        return not any(searcher.search(way, 1, count=False).hits for way in ways)

    def update(self, snapshot: Snapshot, *, max_bytes: int | None = None) -> bool:
        """Index the files that differ. Returns False, with nothing done, if they come to more
        than `max_bytes` or if another process is at it."""
        if self.commit == snapshot.id:
            return True
        with suppress(Timeout), ExitStack() as stack:
            if self._directory:
                stack.enter_context(FileLock(self._directory / "busy", timeout=0))
                self._reload()
            changed = self._changed(snapshot)
            sizes = snapshot.sizes if changed is None else snapshot.sizes_of(changed)
            sizes = {path: n for path, n in sizes.items() if paths.is_worth_indexing(path, n)}
            if max_bytes is None or sum(sizes.values()) <= max_bytes:
                self.write(snapshot, sizes, replacing=changed)
                for older in range(VERSION) if self._directory and changed is None else ():
                    shutil.rmtree(f"{self._directory}/{older}", ignore_errors=True)
                return True
        return False

    def write(
        self, snapshot: Snapshot, sizes: Mapping[str, int], *, replacing: Iterable[str] | None
    ) -> None:
        """Add the files in `sizes`. With `replacing` None, they replace everything."""
        writers = [index.writer(WRITER_BYTES, 1) for index in (self.chunks, self.files)]
        try:
            for writer in writers:
                if replacing is None:
                    writer.delete_all_documents()
                for path in (MARKER, *(replacing or ())):
                    writer.delete_documents_by_term("path", path)
                writer.add_document(Document(path=MARKER, content=snapshot.id.encode()))
            for path, text in snapshot.read_many(sizes):
                _add(path, snapshot.entries[path][1], text, *writers)
            for writer in writers:
                writer.commit()
        finally:
            for writer in writers:
                writer.wait_merging_threads()
        self._reload()

    def _changed(self, snapshot: Snapshot) -> list[str] | None:
        """None where all must be built: at first, after a crash, or if the commit is gone."""
        if self.commit and self.commit == _marker(self.chunks):
            with suppress(Permanent):
                return snapshot.changed_since(Snapshot(snapshot.git, self.commit))
        return None

    def _open(self) -> None:
        self.files, self.chunks = self._index("files", FILES), self._index("chunks", CHUNKS)

    def _index(self, name: str, schema: Schema) -> Index:
        if self._directory is None:
            return Index(schema)
        folder = self._directory / str(VERSION) / name
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._directory / "opening"):  # Two must not both create it.
            return Index(schema, str(folder))

    def _reload(self) -> None:
        self.files.reload()
        self.chunks.reload()


def in_other_case(text: str) -> list[Query]:
    """Queries that find "MySQL" for the text's "mysql", and the other way round."""
    plain = [word for word in words.WORD.findall(text) if not words.is_identifier(word)]
    fields = {"unsplit": words.terms(" ".join(plain)), "body": words.unsplit(text)}
    return [
        Query.term_query(CHUNKS, field, term, "freq")
        for field, terms in fields.items()
        for term in dict.fromkeys(terms)
    ]


def _marker(index: Index) -> str:
    searcher = index.searcher()
    hits = searcher.search(Query.term_query(index.schema, "path", MARKER, "basic"), 1).hits
    return searcher.doc(hits[0][1])["content"][0].decode() if hits else ""


def _add(path: str, blob: str, text: str, to_chunks: IndexWriter, to_files: IndexWriter) -> None:
    key = int.from_bytes(hashlib.blake2b(f"{blob}{path}".encode(), digest_size=7).digest())
    place = _terms(path.rpartition(".")[0] or path)
    bodies = []
    for chunk in chunks.split(text, is_page=bool(paths.PAGE.search(path))):
        bodies.append(_terms(chunk.text))
        name = _terms(chunk.name)
        document = Document(
            path=path,
            content=chunk.text.encode(),
            title=f"{chunk.parent} {chunk.name}".strip().encode(),
            body=" ".join([place, _terms(chunk.parent), name, name, bodies[-1]]),
            name=name,
            defines=" ".join(map(words.whole_name, chunk.defines)),
            unsplit=" ".join(words.unsplit(chunk.text)),
        )
        document.add_unsigned("file", key)
        document.add_unsigned("line", chunk.first)
        to_chunks.add_document(document)
    document = Document(path=path, content=blob.encode(), body=" ".join(bodies), name=place)
    document.add_unsigned("file", key)
    to_files.add_document(document)


def _terms(text: str) -> str:
    return " ".join(words.terms(text))
