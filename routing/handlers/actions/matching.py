"""Which saved action a request means, and with what. Whatever is in doubt is asked, not guessed."""

import re
from collections.abc import Iterable, Sequence
from operator import attrgetter

from rapidfuzz import fuzz

from integrations.chat import code, link, plain
from routing.handlers.actions import branches, commits, leftovers, spec
from routing.handlers.context import Choice, HandlerContext, Match, Question, ShownRun
from routing.models import Repo, SavedAction
from routing.services import github
from routing.workspaces.actions import spelling
from routing.workspaces.actions.parameters import BRANCH, SAFE_VALUE, SAFE_VALUE_RULE, Parameter

ACTION = "action"
REPO = "action repo"
NO_ACTIONS = "No saved action is set up yet. An admin can add one in Settings → Saved actions."
MIN_ABBREVIATION_LENGTH = 4
_REF = re.compile(r"main|master|trunk|develop|[0-9a-f]{7,40}|v?\d+\.\d\S*|\S+/\S+")


class Doubt(Exception):
    def __init__(self, text: str, *, about: str = "", choices: Iterable[str] = ()) -> None:
        offered = tuple(Choice(label=choice, value=choice) for choice in choices)
        if offered:
            text += f" {', '.join(code(choice.label) for choice in offered)}"
        free_text = bool(about) and not offered
        self.question = Question(text=text, about=about, choices=offered, free_text=free_text)


def match(context: HandlerContext, *, branch: str = "", on_merge_commit: bool = False) -> Match:
    """A request that waits for checks runs on their `branch`, unless it names another."""
    try:
        action = _action(context)
        repo = _repo(context, action)
        given = _given(context, action)
        named, guessed = _left_over(context, action, given)
        given |= named | guessed
        allowed = action.allows(context.author, context.thread.channel)
        # A dry run fetches nothing, and nor does a request that will be refused.
        may_run = context.message.pk and allowed and not context.message.outsider
        meant = None
        if on_merge_commit:
            given.pop(BRANCH, None)
        elif branch and BRANCH not in given:
            meant = branch
        elif repo and may_run:
            meant = _branch_meant(context, action, repo, given.get(BRANCH, ""))
        if meant and any(one.name == BRANCH for one in Parameter.all(action.parameters)):
            given[BRANCH] = meant
        values = _values(context, action, given)
        tip = _tip(action, repo, values) if repo and may_run and not on_merge_commit else None
    except Doubt as doubt:
        return Match(question=doubt.question)
    return Match(
        action=action.name,
        repo=repo.name if repo else "",
        repo_id=repo.pk if repo else None,
        action_allowed=allowed,
        action_needs_approval=action.waits_for_approval or spec.names_relay_branch(values),
        stated=_stated(context, given, values)
        and not guessed
        and meant is None
        and not _ignores_named_repo(context, action),
        run=ShownRun(action=action.name, repo=repo.name if repo else None, parameters=values),
        proposal=spec.propose(action, repo, values, tip),
    )


def _action(context: HandlerContext) -> SavedAction:
    actions = sorted(context.workspace.actions.all(), key=attrgetter("name"))
    if not actions:
        raise Doubt(NO_ACTIONS)
    name = context.answers.get(ACTION, context.request.action)
    if ACTION in context.answers:
        fitting = [action for action in actions if action.name == name]
    else:
        fitting = [action for action in actions if spelling(name) in _spellings(action)]
    if len(fitting) == 1:
        return fitting[0]

    checks = [action.name for action in actions if action.kind == SavedAction.Kind.CHECK]
    if not name and (page := branches.ci_run_meant(context)):
        cannot = f"I can't rerun CI, but you can on {link('its page', page)}."
        offer = " Should I run a saved check instead?" if checks else ""
        raise Doubt(cannot + offer, about=ACTION if checks else "", choices=checks)

    def likeness(action: SavedAction) -> tuple[bool, bool, float]:
        """One that takes a value in the request comes first, and then one of the kind named."""
        said = spelling(name or context.text)
        return (
            any(
                _says(context, choice) or _in_full(one, words) == choice
                for one in Parameter.all(action.parameters)
                for choice in one.choices
                for words in spelling(context.text).split()
            ),
            said == action.kind,
            max(fuzz.WRatio(said, known) for known in _spellings(action)),
        )

    unknown = f"There is no saved action called {code(name)}. " if name and not fitting else ""
    ranked = sorted(actions, key=likeness, reverse=True)
    raise Doubt(
        f"{unknown}Which saved action should I run now?",
        about=ACTION,
        choices=[action.name for action in ranked],
    )


def _repo(context: HandlerContext, action: SavedAction) -> Repo | None:
    if action.repo is None:
        return None
    repos = [action.repo, *sorted(action.other_repos.all(), key=attrgetter("name"))]
    if named := context.answers.get(REPO, context.request.repo):
        fitting = [repo for repo in repos if spelling(named) in _spellings(repo)]
        if len(fitting) == 1:
            return fitting[0]
        raise Doubt(
            f"{code(named)} is not one repo that {code(action.name)} is set up for."
            " Which repo should I run it on?",
            about=REPO,
            choices=[repo.name for repo in repos],
        )
    usual = (context.thread.repo_id, context.thread.channel.default_repo_id)
    return next((repo for pk in usual for repo in repos if repo.pk == pk), action.repo)


def _given(context: HandlerContext, action: SavedAction) -> dict[str, str]:
    """The request's words for each parameter. None is dropped: that would run something else."""
    declared = Parameter.all(action.parameters)
    names = {spelling(parameter.name): parameter.name for parameter in declared}
    found = {
        key: value
        for key, words in context.request.parameters.items()
        if (value := leftovers.without_name(words, declared))
    }
    given = {names[spelling(key)]: words for key, words in found.items() if spelling(key) in names}
    for key, words in found.items():
        if spelling(key) in names:
            continue
        takers = _takers(key, words, [one for one in declared if one.name not in given])
        if len(takers) != 1:
            usage = _usage(action, declared)
            raise Doubt(f"I ran nothing, as I can't tell what {code(words)} is for. {usage}")
        given[takers[0].name] = words
    return given


def _branch_meant(
    context: HandlerContext, action: SavedAction, repo: Repo, words: str
) -> str | None:
    """What the request points at without naming a branch. None if it names one, or is plain."""
    if _about(BRANCH) in context.answers or not (repo.github and github.client(repo.workspace)):
        return None
    if not words:
        return branches.implied(context, repo)
    if not branches.DESCRIBED.search(words):
        return None
    is_a_name = SAFE_VALUE.fullmatch(words) and "://" not in words  # As "pr-12" may be.
    if is_a_name and commits.newest(action, repo, words):
        return None
    return branches.described(context, repo, words)


def _left_over(
    context: HandlerContext, action: SavedAction, given: dict[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Values that the reader did not place: those beside their parameter's name, and guesses."""
    declared, request = Parameter.all(action.parameters), context.request
    placed = [
        *(action.name, *action.aliases, request.action, request.wait),
        *(name for one in context.workspace.repos.all() for name in _spellings(one)),
        *(f"{one.name} {one.name}s" for one in declared),
        *given.values(),
        *context.answers.values(),
    ]
    named, guessed = {}, {}
    for one in declared:
        if one.name in (BRANCH, *given) or _about(one.name) in context.answers:
            continue
        loose = leftovers.unplaced(context.text, placed)
        beside = leftovers.beside_name(context.text, one, loose)
        # The model spots the choices of an action that it knows, so one that it left out was not
        # meant as a value.
        chosen = [word for word in loose if one.choices and one.accept(_in_full(one, word))]
        if ACTION in context.answers and len(chosen) == 1 and not leftovers.has_exception(loose):
            guessed[one.name] = chosen[0]
            placed += chosen
            continue
        others = [word for word in loose if word != one.default]
        fitting = one.default and not one.choices and any(map(one.accept, others))
        if beside and not leftovers.has_exception(loose):
            named[one.name] = beside
            placed.append(beside)
        elif fitting and len(loose) == 1:
            guessed[one.name] = loose[0]
            placed += loose
        elif beside or fitting:
            raise _which(action, one, "")
    return named, guessed


def _takers(key: str, words: str, empty: Sequence[Parameter]) -> Sequence[Parameter]:
    """The parameters that a value may be for, when it came with no name of theirs."""
    if not SAFE_VALUE.fullmatch(words):
        return []
    # A branch's pattern takes nearly any word, and "to qa" is no branch.
    others = [one for one in empty if one.name != BRANCH]
    if fitting := [one for one in others if one.accept(_in_full(one, words))]:
        return [one for one in fitting if one.choices] or fitting
    is_ref = _REF.fullmatch(words) or (key.isdecimal() and "-" in words and not others)
    return [one for one in empty if one.name == BRANCH and is_ref] or others


def _in_full(parameter: Parameter, words: str) -> str:
    """The one choice that begins so, as "production" does with "prod"; else the words."""
    longer = [one for one in parameter.choices if one.lower().startswith(words.lower())]
    return longer[0] if len(longer) == 1 and len(words) >= MIN_ABBREVIATION_LENGTH else words


def _values(context: HandlerContext, action: SavedAction, given: dict[str, str]) -> dict[str, str]:
    values = {}
    for parameter in Parameter.all(action.parameters):
        answered = context.answers.get(_about(parameter.name))
        words = answered or given.get(parameter.name) or parameter.default
        if value := parameter.accept(_in_full(parameter, words)):
            values[parameter.name] = value
        elif words or parameter.name != BRANCH or not action.repo:
            raise _which(action, parameter, words)
    return values


def _which(action: SavedAction, parameter: Parameter, words: str) -> Doubt:
    name = plain(parameter.name)
    wrong = f"{code(words)} is not a valid {name}. " if words else ""
    if parameter.choices:
        form = ""
    elif words and not SAFE_VALUE.fullmatch(words):
        form = f" It must be {plain(SAFE_VALUE_RULE)}."
    else:
        form = f" It must match {code(parameter.pattern)}."
    text = f"{wrong}Which {name} for {code(action.name)}?{form}"
    return Doubt(text, about=_about(parameter.name), choices=parameter.choices)


def _tip(action: SavedAction, repo: Repo, values: dict[str, str]) -> commits.Tip:
    if tip := commits.newest(action, repo, values.get(BRANCH, "")):
        return tip
    if BRANCH not in values:
        raise Doubt(f"I ran nothing, as {plain(repo.name)} has no commits.")
    raise Doubt(
        f"{plain(repo.name)} has no branch or tag called {code(values[BRANCH])}."
        f" Which branch for {code(action.name)}?",
        about=_about(BRANCH),
    )


def _about(parameter: str) -> str:
    return f"parameter {parameter}"


def _stated(context: HandlerContext, given: dict[str, str], values: dict[str, str]) -> bool:
    own_words = all(
        _says(context, values[name]) or _about(name) in context.answers for name in given
    )
    return own_words and (context.request.stated or ACTION in context.answers)


def _says(context: HandlerContext, value: str) -> bool:
    return f" {spelling(value)} " in f" {spelling(context.text)} "


def _ignores_named_repo(context: HandlerContext, action: SavedAction) -> bool:
    """An action with no repo does the same for "ship web" as for "ship api"."""
    return bool(context.request.repo and not action.repo and context.workspace.repos.count() > 1)


def _usage(action: SavedAction, declared: Sequence[Parameter]) -> str:
    taken = [f"{one.name}={'|'.join(one.choices) or '…'}" for one in declared]
    return f"{code(action.name)} takes {', '.join(map(code, taken)) or 'no parameters'}."


def _spellings(named: SavedAction | Repo) -> set[str]:
    return {spelling(name) for name in (named.name, *named.aliases)}
