"""The runs of a message's clauses about saved actions."""

import re
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, product, takewhile

from routing.understand.assembly import english, follow_ups
from routing.understand.assembly.clauses import (
    BRANCH,
    ParsedClause,
    branches_in,
    names_in,
    spellings_of,
)
from routing.understand.assembly.memory import ThreadMemory
from routing.understand.tagging.types import Phrase
from routing.understand.tagging.words import NameType, Word
from routing.understand.types import RELAY

MAX_RUNS = 10  # Of one clause.

# These say only "run something", so the values may pick the action. "Roll back" is not one.
_PLAIN_VERBS = english.words(
    "put push get send promote roll rollout cut tag run rerun re-run kick start trigger launch try"
    " retry move take throw land make live going publish stick bring give fire ship"
)
_EXCEPTING = english.words("except but not excluding apart besides")
_GOES_ON = english.IT | english.words("them same now too again also then")
_ABOUT_A_BRANCH = english.words("branch fix changes change pr") | english.THIRD_PERSON
_HABITUAL = english.words("usually normally typically generally")
_TOWARDS = ("to", "onto", "up on")
_BACKWARDS = re.compile(r"^(?:re|un|down)|back\b")
# No other verb stands for such an action.
_DRASTIC = re.compile(r"roll|revert|undo|restart|stop|down|delete|drop|purge|migrat")
_INFLECTION = re.compile(r"^re-?|(?:(?<=p)p)?(?:ed|ing)$|[es]$")
_NAMED_VALUE = re.compile(r"([\w-]+) ?= ?(\S+)")


@dataclass
class WantedRun:
    action: str
    repo: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    known: bool = True  # Whether the workspace has such an action.


@dataclass
class RunWork:
    thread: ThreadMemory
    background: list[Word]
    _last: WantedRun | None = None  # Of this message.
    _bare: list[tuple[ParsedClause, WantedRun]] = field(default_factory=list)

    def runs(self, clause: ParsedClause, following: ParsedClause | None) -> list[WantedRun]:
        """Empty if the clause only adds to a run beside it."""
        repos, given = self._repos(clause), self._given(clause)
        actions = [name for words in clause.actions for name in self._actions(words, clause)]
        if not actions and self._adds_to_last(clause, repos, given):
            return []
        named = clause.actions or repos or given or clause.said.names(NameType.ACTION)
        if following and following.kind is clause.kind and not clause.complete:
            if not (named or clause.repeats) or _tells_a_habit(clause):
                return []  # It only leads up to the next, as "looks good" does to "now prod".
            if following.actions and not clause.actions and following.says(("there", "it")):
                following.guessed = True  # "Staging is stale, deploy web there."
                following.repos = following.repos or clause.repos
                following.parameters = following.parameters or clause.parameters
                return []
        earlier = None if clause.complete else self._last or self._last_in_thread(clause, actions)
        if not actions and (verbs := _own_verbs(clause)) and not _sends_a_repo(clause):
            named_values = {name: value for name, value in given if name}
            return [WantedRun(verbs, repos[0] if repos else "", named_values, known=False)]
        actions = list(dict.fromkeys(actions)) or [self._implied_action(clause, given, earlier)]
        if len(actions) > 1:  # "Ship the release" is one run.
            clause.guessed = True
            joined = clause.says(english.AND | {",", ";", "\n", "then"})
            able = [name for name in actions if all(self._parameter(name, *one) for one in given)]
            actions = actions if joined else (able or actions)[:1]
        actions = _in_order(actions, clause)
        known = {one.name for one in self.thread.request.vocabulary.repos}
        repos = [name for name in repos if name in known or name not in _parts(actions[0])]
        # In "restart gateway", a repo's name is also one of the action's choices.
        chosen = [name for name in repos if any(self._parameter(one, "", name) for one in actions)]
        repos, given = (
            [name for name in repos if name not in chosen],
            [*given, *(("", one) for one in chosen)],
        )
        runs = [
            self._completed(WantedRun(action, repo, parameters), clause, earlier)
            for action, repo in product(actions, repos or [""])
            for parameters in self._parameters(action, given)
        ]
        if len(repos) > 1 and len(runs) == len(repos) ** 2 and _alternate(clause):
            clause.guessed, runs = True, runs[:: len(repos) + 1]  # "Api to staging, web to prod."
        joined = clause.says(english.AND | {",", "then", "both", "all", "every"})
        clause.guessed |= len(runs) > 1 and (not joined or len(english.content(clause.loose)) > 1)
        if len(runs) > MAX_RUNS:
            clause.unplaced.append(clause.said.text)
            return []
        for before, bare in self._bare:  # "Build and upload web."
            shared = self._taken(bare.action, runs[0].parameters)
            before.guessed |= bool(runs[0].repo or shared) and len(before.said.words) > 2
            bare.repo, bare.parameters = runs[0].repo, shared
        is_bare = following and following.actions and not (runs[0].repo or runs[0].parameters)
        self._bare = [*self._bare, (clause, runs[0])] if is_bare and not clause.complete else []
        self._last = runs[-1]
        return runs

    def _actions(self, words: Phrase, clause: ParsedClause) -> list[str]:
        if names := words.names(NameType.ACTION):
            return names
        stems = {
            _INFLECTION.sub("", word.spelling).replace("built", "build") for word in words.words
        }
        inflected = [
            action.name
            for action in self.thread.request.vocabulary.actions
            if stems
            & {_INFLECTION.sub("", name.lower()) for name in (action.name, *action.aliases)}
        ]
        clause.guessed |= bool(inflected)
        return inflected[:1]

    def _repos(self, clause: ParsedClause) -> list[str]:
        phrases = [*clause.repos, *(words for _, words in clause.parameters if _is_repo(words))]
        named = [
            name
            for words in phrases
            if english.content(words.words) and not _is_value(words)
            for name in words.names(NameType.REPO) or [words.text]
        ]
        every = re.search(r"\b(?:both|all|every)(?: \w+)? repos?\b", clause.said.spelling)
        known = [one.name for one in self.thread.request.vocabulary.repos]
        sign = next((word for word in clause.said.words if word.spelling in _EXCEPTING), None)
        if every and sign:
            after = (word for word in clause.said.words if word.start > sign.start)
            left_out = names_in(after, NameType.REPO)
            clause.guessed = True
            return [name for name in known if name not in left_out]
        if every and len(named) < 2:
            clause.guessed = True  # One that is named beside them goes first.
            named += known
        if not named and not clause.says(("not", "no")):
            named = names_in(clause.loose, NameType.REPO)
        return list(dict.fromkeys(named))

    def _given(self, clause: ParsedClause) -> list[tuple[str, str]]:
        """Each value, after its parameter's name or else the type of the value."""
        pairs = _NAMED_VALUE.findall(clause.said.text)
        given = [(name, value.rstrip(",.")) for name, value in pairs if name != "repo"]
        for name, words in (
            *clause.parameters,
            *(("", one) for one in clause.repos if _is_value(one)),
        ):
            if "=" in words.text or any(words.text in "=".join(pair) for pair in pairs):
                continue
            if name not in ("", BRANCH):
                given.append((name, (words.names(NameType.CHOICE) or [words.text])[0]))
            elif _is_repo(words):
                continue
            elif _is_value(words) and words.names(NameType.CHOICE):
                given += [("", choice) for choice in words.names(NameType.CHOICE)]
            elif versions := words.names(NameType.VERSION) if _is_value(words) else []:
                given += [("", version) for version in versions]
            elif name == BRANCH and words.names(NameType.TICKET) and BRANCH in dict(given):
                clause.guessed = True  # It only says what the branch is for.
            elif name == BRANCH:
                given += [(BRANCH, branch) for branch in self._branches(words, clause)]
            elif english.content(words.words):
                given.append(("", words.text))
        if not (pairs or any(name == "" for name, _ in given)) and not clause.says(
            ("not", "no", "from")
        ):
            given += [("", choice) for choice in names_in(clause.loose, NameType.CHOICE)]
        return list(dict.fromkeys(given))

    def _branches(self, words: Phrase, clause: ParsedClause) -> list[str]:
        own = [word for word in english.content(words.words) if word.spelling != BRANCH]
        if words.names(NameType.PULL):
            return [words.text]
        if named := [word.text for word in own if NameType.PATH in word.names]:
            return named
        if any(NameType.PERSON not in w.names and w.spelling not in _ABOUT_A_BRANCH for w in own):
            return [own[0].text if len(own) == 1 else words.text]
        clause.guessed = True  # "Bo's branch", "my branch", "that".
        people = words.names(NameType.PERSON)
        turns = sorted(self.thread.turns(), key=lambda each: each[0].author not in people)
        talk = (clause.said.words, self.background, *(said for _, said in turns))
        found = map(branches_in, talk)
        unknown = [words.text] if own or BRANCH in words.spelling else []
        return next(filter(None, found), unknown)[-1:]

    def _adds_to_last(
        self, clause: ParsedClause, repos: list[str], given: list[tuple[str, str]]
    ) -> bool:
        last = self._last
        if not last or clause.wait or clause.repeats or _own_verbs(clause):
            return False
        if set(names_in(clause.loose, NameType.ACTION)) - {last.action}:
            return False
        [parameters, *more] = self._parameters(last.action, given)
        differs = any(
            last.parameters.get(name, value) != value for name, value in parameters.items()
        )
        fits = all(self._parameter(last.action, *one) for one in given)
        if more or differs or not fits or repos not in ([], [last.repo or (repos or [""])[0]]):
            return False
        if repos and not last.repo and clause.says(("and", "too", "also")):
            return False
        last.repo, last.parameters = last.repo or "".join(repos), last.parameters | parameters
        return True

    def _last_in_thread(self, clause: ParsedClause, actions: list[str]) -> WantedRun | None:
        again = any(one.spelling.startswith("re") for one in (*clause.actions, clause.said))
        if actions and not (clause.repeats or clause.corrects or again or clause.says(_GOES_ON)):
            return None
        earlier = (one for requests in self.thread.earlier_requests() for one in requests[::-1])
        last = next((request for request in earlier if request.action), None)
        if not (last or actions):  # "Run that for Chen."
            last = next((one for one in follow_ups.suggested(self.thread) if one.action), None)
        return WantedRun(last.action, last.repo, last.parameters) if last else None

    def _implied_action(
        self, clause: ParsedClause, given: list[tuple[str, str]], earlier: WantedRun | None
    ) -> str:
        clause.guessed = True
        if loose := names_in(clause.loose, NameType.ACTION):
            return loose[0]
        if earlier and all(self._parameter(earlier.action, *one) for one in given):
            return earlier.action
        telling = [one for one in given if one[0] != BRANCH]
        able = [
            action.name
            for action in self.thread.request.vocabulary.actions
            if telling and all(self._parameter(action.name, *one) for one in telling)
        ]
        able = [name for name in able if not _DRASTIC.search(name)]
        if len(able) > 1:  # Several take "staging", but to put something there is to deploy it.
            able = [name for name in able if re.search("deploy|ship", name)]
        if len(able) > 1:
            said = spellings_of(clause.said) | {*_parts(earlier.action if earlier else "")}
            able = [name for name in able if said.intersection(_parts(name)[1:])]
        return able[0] if len(able) == 1 else ""

    def _completed(
        self, run: WantedRun, clause: ParsedClause, earlier: WantedRun | None
    ) -> WantedRun:
        """With what the run before it, the rest of the message or the thread says besides."""
        before = replace(run)
        if earlier:
            run.repo = run.repo or earlier.repo
            kept = earlier.parameters if run.action == earlier.action else {}
            # "Not a rollback, a deploy" and "then smoke test it" are for the same place.
            if not kept and (clause.corrects or self._last or clause.says(("there",))):
                kept = self._shared_choices(run.action, earlier)
            kept = kept | self._taken(run.action, earlier.parameters)
            # One repo's branch need not be in another.
            if earlier.repo not in ("", run.repo):
                kept.pop(BRANCH, None)
            run.parameters = kept | run.parameters
            if run == earlier and clause.says(("promote",)):
                run.parameters = self._promoted(run)
        elif not (self._bare or clause.complete):
            points = clause.says(english.IT) or (BRANCH in run.parameters and clause.guessed)
            talk = [said for turn, said in self.thread.turns() if points and turn.author != RELAY]
            talk.sort(key=lambda said: run.parameters.get(BRANCH) not in branches_in(said))
            for said in (self.background, *talk):
                repos, branches = names_in(said, NameType.REPO), branches_in(said)
                run.repo = run.repo or (repos[0] if len(repos) == 1 else "")
                branch = {BRANCH: branches[0]} if len(branches) == 1 else {}
                run.parameters = self._taken(run.action, branch) | run.parameters
        clause.guessed |= run != before and not (self._last and clause.says(english.IT))
        return run

    def _shared_choices(self, action: str, earlier: WantedRun) -> dict[str, str]:
        declared = self.thread.request.vocabulary.parameters_of(action)
        return {
            name: one for name, one in earlier.parameters.items() if one in declared.get(name, ())
        }

    def _promoted(self, run: WantedRun) -> dict[str, str]:
        """From staging to production: each value gives way to the choice that follows it."""
        declared = self.thread.request.vocabulary.parameters_of(run.action)
        return run.parameters | {
            name: after
            for name, choices in declared.items()
            for before, after in pairwise(choices)
            if run.parameters.get(name) == before and not before.startswith("prod")
        }

    def _parameters(self, action: str, given: list[tuple[str, str]]) -> list[dict[str, str]]:
        """One set for each run: "to staging and production" is two."""
        values: dict[str, list[str]] = {}
        for at, (name, value) in enumerate(given, 1):
            # The handler asks about a value that has only a number for a name.
            values.setdefault(self._parameter(action, name, value) or name or str(at), []).append(
                value
            )
        ways = islice(product(*values.values()), MAX_RUNS + 1)
        return [dict(zip(values, each, strict=True)) for each in ways]

    def _parameter(self, action: str, name: str, value: str) -> str:
        """The action's parameter that takes the value, if that is plain."""
        declared = self.thread.request.vocabulary.parameters_of(action)
        if name:
            return name if name in declared else ""
        chosen = [name for name, choices in declared.items() if value in choices]
        free = [name for name, choices in declared.items() if not choices and name != BRANCH]
        fitting = chosen or (free if re.match(r"v?\d|next$", value) else [])
        return fitting[0] if len(fitting) == 1 else ""

    def _taken(self, action: str, parameters: dict[str, str]) -> dict[str, str]:
        """The branch, which alone goes from one action to another."""
        branch = parameters.get(BRANCH, "")
        return {BRANCH: branch} if branch and self._parameter(action, BRANCH, branch) else {}


def _parts(name: str) -> list[str]:
    return re.split(r"[-_ ]", name)


def _tells_a_habit(clause: ParsedClause) -> bool:
    return clause.says(_HABITUAL) and clause.says(("we", "i"))


def _sends_a_repo(clause: ParsedClause) -> bool:
    """Whatever the verb in "chuck web onto staging" is, unless it says to go back."""
    places = [words.spelling for _, words in clause.parameters if words.names(NameType.CHOICE)]
    ways = _TOWARDS + ("on",) * any(name == BRANCH for name, _ in clause.parameters)
    sent = any(f" {way} {one}" in clause.said.spelling for one in places for way in ways)
    back = clause.says(("back",)) or any(_BACKWARDS.search(one.spelling) for one in clause.actions)
    own = takewhile(lambda word: word.spelling != "so", clause.loose)  # The rest is a reason.
    plain = _ABOUT_A_BRANCH.issuperset(word.spelling for word in english.content(own))
    return bool(clause.repos or "on" in ways) and sent and plain and not back


def _in_order(actions: list[str], clause: ParsedClause) -> list[str]:
    """ "Before you upload, build" names them the other way round."""
    said = [word for word in clause.said.words if not english.is_mark(word)]
    if len(actions) != 2 or clause.complete:
        return actions
    between = [word.spelling for word in said if word.start > clause.actions[0].words[0].start]
    last_is_first = between[-1:] == ["first"] and "then" not in between
    return actions[::-1] if said[0].spelling == "before" or last_is_first else actions


def _alternate(clause: ParsedClause) -> bool:
    """Whether repos and values take turns."""
    said = [(words.words[0].start, True) for words in clause.repos]
    said += [(words.words[0].start, False) for _, words in clause.parameters]
    return len(said) > 2 and all(one[1] != other[1] for one, other in pairwise(sorted(said)))


def _own_verbs(clause: ParsedClause) -> str:
    """Words for an action that the workspace does not have."""
    for phrase in clause.actions:
        said = {word.spelling for word in english.content(phrase.words)}
        own = any(_PLAIN_VERBS.isdisjoint((one, one.removesuffix("ing"))) for one in said)
        if own or "back" in phrase.spelling.split():
            return phrase.text
    return ""


def _is_all(words: Phrase, *name_types: NameType) -> bool:
    content = [w for w in english.content(words.words) if w.spelling not in ("version", "env")]
    return bool(content) and all(word.names.keys() & name_types for word in content)


def _is_repo(words: Phrase) -> bool:
    return _is_all(words, NameType.REPO) and not _is_all(words, NameType.CHOICE)


def _is_value(words: Phrase) -> bool:
    return _is_all(words, NameType.CHOICE, NameType.VERSION) and not _is_all(words, NameType.REPO)
