"""Requests for a saved action: "run check", "ship api to staging", "release version=1.2"."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from routing.understand.grammar.clause import Clause
from routing.understand.grammar.slots import EDGE, REFERENCE, WORD
from routing.understand.grammar.words import QUOTED, pattern, plain, skip, tidy
from routing.understand.types import Name, Vocabulary

VERBS = r"(?:re-?)?run|start|trigger|kick[\s-]?off|fire(?: off)?|launch|execute|do|cut"
_ARTICLE = r"(?:(?:the|an?|another|our|all(?: the)?) )?(?:(?:new|fresh|saved) )?(?:action )?"
_LINK = r",? (?:(?:to|on|onto|for|in|into|of|from|with|against|at|as|using|and) )?(?:the )?"
_VALUE = rf"{QUOTED}|[\w@+](?:[\w@+/=-]|[.:](?=\w)){{0,200}}+"
_TECHNICAL = r"\S*[\d/_-]|(?:main|master|trunk|dev|develop|staging|prod|production)\b"
_TRUNK = r"(?:main|master|trunk|develop)(?![\w/-])"
_BRANCH = r"[\w.-]{1,60}+/[\w./-]{0,200}\w"
_UNNAMED = (
    rf" (?P<link>(?:to|on|from|against)(?= )|(?:for|of)(?= {_BRANCH})"
    rf"|(?!`?{REFERENCE})(?={_TECHNICAL})) ?(?:the )?`?(?!https?:|me\b|pr\b)"
    rf"(?P<value>{_BRANCH}|{WORD})`?(?: branch)?"
)
MAX_VALUES = 10
_VERSION = r"v?\d(?:[\w+-]|\.(?=\w)){0,60}+"
_NO_DETAIL = (
    r"https?://\S++|@[\w-]++\.[a-z]\S*+"
    r"|\b(?:upgrade|update|bump)\w* (?!version)\S{1,60} to v?\d\S*+"
)
# Details in running text that no parameter has claimed, each with the name to pass it on by.
_ELSEWHERE = (
    (
        "branch",
        r"(?:\b(?:on|from|against|(?:fix|pushed|changes?) to) (?:the )?`?|(?<=\w)[@:])"
        rf"({_BRANCH}|{_TRUNK}|[a-z]\w*+-\w(?:[\w-]|\.(?=\d))*+)",
    ),
    ("branch", r"\b(?:commit|sha) `?([0-9a-f]{7,40})\b"),
    ("branch", rf"\b(?:the|my) `?(?!same|current|default|latest)({WORD})`? branch\b"),
    ("1", r"(?<![\w./-])(v\d+(?:\.\d+)++|\d+(?:\.\d+){2}+)"),
    ("2", rf"\b(?:to|on|in) (?:the |our )?({WORD}) (?:env|environment|cluster|server)\b"),
    ("3", r"(?<!\S)(--\w[\w-]*+|dry run|(?<=on\s)(?:pr )?#\d+|(?<=on\s)pr \d+)"),
)


def any_name(names: Iterable[Name]) -> str:
    return any_of(each for name in names for each in (name.name, *name.aliases))


def any_of(spellings: Iterable[str]) -> str:
    return _any_of(frozenset(spellings))


@lru_cache(maxsize=512)
def _any_of(spellings: frozenset[str]) -> str:
    """Longest first, so that "api-gateway" is never read as "api"."""
    ordered = sorted({plain(each).strip() for each in spellings} - {""}, key=lambda s: (-len(s), s))
    spelt = (r"[\s_-]".join(map(re.escape, re.split(r"[\s_-]", each))) for each in ordered)
    return f"(?:{'|'.join(spelt) or '(?!)'})"


def mentions(names: Iterable[Name], text: str, *, plural: bool = False) -> Iterator[re.Match[str]]:
    """Where the text names one of them. The first group is the name."""
    ending = "(?:e?s)?" if plural else ""
    return pattern(rf"(?<![\w/.-])({any_name(names)}){ending}(?![\w-])").finditer(text)


def find_name(names: Iterable[Name], words: str) -> Name | None:
    return next((name for name in names if pattern(any_name([name])).fullmatch(words)), None)


def read_action(text: str, start: int, vocabulary: Vocabulary, *, boundary: str) -> Clause | None:
    action = rf"[`\"']?(?P<action>{any_name(vocabulary.actions)})"
    repo = rf"(?:(?P<repo>{any_name(vocabulary.repos)}) )??"
    with_verb = (
        rf"(?:{VERBS}) {_ARTICLE}{repo}{action}(?:e?s)?[`\"']?(?: (?:action|job|workflow|suite))?"
    )
    found = pattern(with_verb + EDGE).match(text, start) or pattern(
        rf"(?![`\"'])(?:re-?)??{action}{EDGE}"
    ).match(text, start)
    if found is None or (saved := find_name(vocabulary.actions, found["action"])) is None:
        return None
    repo, position = found.groupdict().get("repo") or "", found.end()
    parameters: dict[str, str] = {}
    doubtful = found[0].lower() == "test"  # What people say to see whether a bot is there.
    while after_link := skip(_LINK, text, position):
        parameter = read_parameter(text, after_link, saved)
        if parameter and parameter[0] not in parameters:
            name, parameters[name], position = parameter
        elif not repo and (named := _repo(vocabulary).match(text, after_link)):
            repo, position = named[1], named.end()
        elif len(parameters) < MAX_VALUES and (value := pattern(_UNNAMED).match(text, position)):
            on_branch = value["link"].lower() not in ("to", "")
            free = on_branch and "branch" not in parameters
            parameters["branch" if free else str(len(parameters) + 1)] = value["value"]
            # "On approval" is no branch.
            sure = pattern(_TECHNICAL if value["link"] else _TRUNK).match(value["value"])
            doubtful = doubtful or not sure
            position = value.end()
        else:
            break
    if skip(boundary, text, position) is None:
        return None
    return Clause(
        action=found["action"],
        parameters=parameters,
        repo=repo,
        end=position,
        literal=not doubtful,
        ambiguous=doubtful,
    )


def read_parameter(text: str, start: int, action: Name) -> tuple[str, str, int] | None:
    """A parameter's name and value, and where they end."""
    if found := pattern(rf"(?:--)?(\w[\w-]{{0,60}}+) ?= ?({QUOTED}|\S*[^\s,.;!?])").match(
        text, start
    ):
        declared = {name.lower(): name for name, _ in action.parameters}
        return declared.get(found[1].lower(), found[1]), tidy(found[2]), found.end()
    for name, choices in action.parameters:
        key = any_of([name])
        if choices:
            form = rf"(?:(?:--)?{key}:? )?[`\"']?({any_of(choices)})[`\"']?(?: {key})?{EDGE}"
        else:
            # With only a space between them, "version control" is no version.
            form = (
                rf"(?:--{key} |{key}: ?|{key} (?=[`\"']|{_TECHNICAL}"
                rf"|(?<=branch\s){WORD}))({_VALUE})"
            )
        if found := pattern(form).match(text, start):
            return name, tidy(found[1]), found.end()
    free = [name for name, choices in action.parameters if not choices and name != "branch"]
    found = pattern(rf"(?<!at\s)(?<!in\s)(?=v|\d+\.\d)({_VERSION})").match(text, start)
    return (free[0], found[1], found.end()) if found and len(free) == 1 else None


def parameters_in(text: str, action: Name) -> dict[str, str]:
    """Parameters wherever they stand in running text.

    What is in doubt is passed on, to be asked about, so that no default takes its place unseen.
    """
    text = pattern(_NO_DETAIL).sub("", text)
    values: dict[str, list[str]] = {}
    declared, position = dict(action.parameters), 0
    for word in re.finditer(r"(?<![\w.=/-])[\w-]", text):
        if word.start() >= position and (found := read_parameter(text, word.start(), action)):
            name, value, position = found
            values.setdefault(name, []).append(value)
    for name, choices in action.parameters:
        shortened = any_of(choice[:end] for choice in choices for end in range(4, len(choice)))
        for short in pattern(rf"\b{shortened}\b").findall(text):
            if not any(said.lower().startswith(short.lower()) for said in values.get(name, ())):
                values.setdefault(name, []).append(short)
    taken = {value.lower() for said in values.values() for value in said}
    for name, form in _ELSEWHERE:
        for value in pattern(form).findall(text):
            if value.lower() not in taken:
                taken.add(value.lower())
                values.setdefault(name, []).append(value)
    return {
        name: " or ".join(list({each.lower(): each for each in said}.values())[:MAX_VALUES])
        for name, said in values.items()
        if name in declared or name in dict(_ELSEWHERE)
    }


def _repo(vocabulary: Vocabulary) -> re.Pattern[str]:
    return pattern(rf"(?:repo )?`?({any_name(vocabulary.repos)})`?(?: repo(?:sitory)?)?{EDGE}")
