"""Reads the event in words such as "once CI passes". Any unknown word means no event."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from routing.handlers.codebase import pulls
from routing.understand.assembly import english

_BRANCH = re.compile(
    r"\b(?:on|for) (?:the )?(?:branch )?([\w./-]*\w)|\b(main|master|\w+/[\w./-]*\w)"
)
_NO_FAILURE = re.compile(
    r"\b(?:nothing|no|without|(?:does|do|did)(?: not|n['’]?t))"
    r" (?:fail\w*|break\w*|broke|errors?|blows? up|go(?:es)? wrong)\b"
    r"|(?<=\bit )(?:builds|compiles)\b",
    re.IGNORECASE,
)

MERGED = english.words("merge merges merged land lands landed")
SUCCESS = english.words(
    "pass passes passed passing green succeed succeeds succeeded successful successfully success ok"
    " okay fine good clean well work works worked done finish finishes finished complete completes"
    " completed through thru out live up happy clear clears after afterwards over"
)
CI = english.words("ci checks pipeline")
RUNS = english.words(
    "test tests check build builds run suite deploy deployment deployed shipped built job"
)
FUNCTION_WORDS = english.words(
    "once when whenever if as soon long provided assuming only but and then wait until till for"
    " on in into to of the a my our its it that this they those these them all everything both"
    " is are s re has have been gets get got goes go gone went comes come came turns turn back"
    " again looks look branch pr pull request github actions repo so staging prod production"
    " will be case moment minute second upon hold with"
)


@dataclass(frozen=True)
class Event:
    kind: Literal["run", "checks", "merge"]
    slug: str = ""
    pull: int = 0
    branch: str = ""
    about_a_pull: bool = False


def read(
    words: str, *, names: Collection[str], after_a_run: bool, after_a_pull: bool = False
) -> Event | None:
    """`names` are those of the workspace's repos and actions, which may stand in the words."""
    known = FUNCTION_WORDS | SUCCESS | {word for name in names for word in _split(name)}
    words = re.sub(r"(?<=\w)#(?=\d)", " #", words)  # "api#477"
    pull = pulls.ANY.search(words)
    text = _NO_FAILURE.sub("passes", pulls.ANY.sub(" pr ", words))
    said = set(_split(text))
    slug, number = (pull[1] or "", int(pull[2] or pull[3])) if pull else ("", 0)
    points = after_a_pull and not after_a_run and bool(said & {"it", "that"})
    about_a_pull = points or bool(said & {"pr", "pull"})
    branches = [first or second for first, second in _BRANCH.findall(text)]
    branch = next(
        (
            name
            for name in branches
            if name.casefold() not in known | CI | MERGED and not name.isdecimal()
        ),
        "",
    )
    said -= set(_split(branch))
    bare = [word for word in said if word.isdecimal() and len(word) < 10]
    if not number and len(bare) == 1:  # "Once 412 merges".
        number, about_a_pull, said = int(bare[0]), True, said - set(bare)
    if not said <= known | MERGED | CI | RUNS:
        return None
    if said & MERGED or (about_a_pull and "in" in said and not said & (SUCCESS | CI)):
        return None if said & CI else Event("merge", slug, number, about_a_pull=True)
    if not said & SUCCESS:
        return None
    if after_a_run and not (said & CI or about_a_pull):
        return Event("run")
    is_checks = said & (CI | {"green", "test", "tests", "build"}) or (
        about_a_pull and "passes" in said
    )
    return Event("checks", slug, number, branch, about_a_pull) if is_checks else None


def _split(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"\b(it|that|they)(s|re)\b", r"\1", text.casefold()))
