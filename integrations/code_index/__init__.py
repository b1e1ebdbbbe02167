"""Finds the files of a repo that best fit a question, with Tantivy."""

from integrations.code_index.paths import GENERATED, MANIFEST
from integrations.code_index.search import Found, search, search_unindexed
from integrations.code_index.store import CodeIndex

__all__ = ["GENERATED", "MANIFEST", "CodeIndex", "Found", "search", "search_unindexed"]
