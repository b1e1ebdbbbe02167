"""What a file's path says about it."""

import re
from enum import StrEnum
from fnmatch import translate

from integrations.git import secrecy
from integrations.git.snapshot import MAX_FILE_BYTES

MAX_DATA_BYTES = 100_000
GENERATED = (
    *("*.lock", "*-lock.json", "*-lock.yaml", "*go.sum", "*.map", "*.min.js", "*.min.css"),
    *("*.po", "*.svg", "*.snap", "node_modules/*", "*/node_modules/*"),
)
IS_GENERATED = re.compile("|".join(map(translate, GENERATED)))
DATA = re.compile(r"\.([ct]sv|jsonl?|ndjson|geojson|xml|log|dat|ipynb)$", re.IGNORECASE)
TEST = re.compile(
    r"(^|/)(tests|__tests__|spec|e2e|fixtures|testdata)/|^(.*src/)?(test|testing)/"
    r"|(^|/)(test_[^/]*|tests\.py|conftest\.py)$|([._](test|spec)|[a-z]Tests?)\.\w+$"
)
PAGE = re.compile(
    r"\.(mdx?|rst|adoc)$|(^|/)docs?/.*\.(txt|html[\w-]*)$|(^|/)(README|CHANGES|CHANGELOG|LICENSE)$",
    re.IGNORECASE,
)
SIDELINE = re.compile(
    r"(^|/)(docs?|examples?|samples?|galler(y|ies)|benchmarks?|_?vendor(ed)?|third_party|extern"
    r"|migrations)/|(^|/)(change(s|log)|history|news|licen[cs]e)(\.(md|rst|txt))?$|\.pyi$|\.d\.ts$",
    re.IGNORECASE,
)
MANIFEST = re.compile(
    r"(^|/)(requirements([\w-]*|/\w+)\.(txt|in)|pyproject\.toml|setup\.cfg|Pipfile|package\.json"
    r"|go\.mod|Cargo\.toml|Gemfile|pom\.xml|build\.gradle(\.kts)?|composer\.json|[^/]*\.csproj"
    r"|Dockerfile|\.tool-versions)$"
)
GUIDE = re.compile(r"^(README|CONTRIBUTING|DEVELOP\w*|HACKING|Makefile|justfile)(\.\w+)?$", re.I)


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"
    PAGE = "page"
    GUIDE = "guide"  # How to work on the repo.
    OTHER = "other"  # Settings, templates, examples, and other people's code.
    TEST_DATA = "test data"


def role_of(path: str) -> Role:
    is_source = secrecy.SOURCE_PATH.search(path)
    if TEST.search(path):
        return Role.TEST if is_source else Role.TEST_DATA
    if GUIDE.search(path):
        return Role.GUIDE
    if PAGE.search(path):
        return Role.PAGE
    return Role.SOURCE if is_source and not SIDELINE.search(path) else Role.OTHER


def is_worth_indexing(path: str, size: int) -> bool:
    limit = MAX_DATA_BYTES if DATA.search(path) else MAX_FILE_BYTES
    return size <= limit and not IS_GENERATED.match(path)
