"""What a request is to wait for. It is fixed now, and shown on the card with what will happen."""

from collections.abc import Callable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils import timezone

from integrations.chat import plain
from integrations.errors import NotFound, Permanent
from routing.approvals.waits import MAX_WAIT, Wait
from routing.handlers import actions
from routing.handlers.actions import commits
from routing.handlers.codebase import pulls
from routing.handlers.codebase.view import github_client
from routing.handlers.context import HandlerContext, Match
from routing.handlers.waits import checking, events, times
from routing.models import Decision, Effect, Repo, SavedAction
from routing.router import ACTING, Intent
from routing.understand.references import references
from routing.understand.types import RELAY
from routing.workspaces.actions import spelling
from routing.workspaces.actions.parameters import BRANCH

CAN_WAIT_FOR = "I can wait only for a time, an earlier run in this thread, green checks or a merge"
RECENT_TURNS = 3  # In which a pull request may be what "it" means.

WHICH_PULL = "I can't tell which pull request to wait for. Please ask with its number."


def match(
    context: HandlerContext,
    found: Match,
    earlier: Sequence[HandlerContext],
) -> Match:
    """Add the wait to what was `found` for the request. Raises Permanent to decline it."""
    if not (found.action or found.changes or found.deletes) or found.proposal is None:
        raise Permanent("Only a ticket change or a saved action can wait, so I did nothing.")
    words = context.request.wait
    now = context.original.sent_at.astimezone(ZoneInfo(context.author.time_zone))
    when, rest = times.split(words, now)
    for_run = (
        Wait(kind="run", words="once the run before it has succeeded")
        if _follows_a_run(context, earlier)
        else _for_run_in_thread(context, rest)
    )
    time, event = _time(when, now) if when else None, _event(context, rest, bool(for_run))
    note = ""
    if for_run and event and event.kind == "run":
        if _has_failed_already(context, for_run):
            raise Permanent("The run before it did not succeed, so I did nothing.")
        wait = for_run
    elif event:
        wait, found = _on_github(context, found, event, at_once=not time)
    elif time and (not rest or times.is_a_remark(words, when, rest)):
        wait = time
        note = rest and f"I go by the time alone, as I can't check “{plain(rest)}”."
    else:
        raise Permanent(f"{CAN_WAIT_FOR}, so I did nothing about “{words}”.")
    if event and time:
        wait = wait.model_copy(update={"words": f"{time.words}, {wait.words}", "at": time.at})
    if found.proposal is None:  # The branch that is to be checked raised a question.
        return found
    title, details = f"{found.proposal.title} {wait.words}", f"{note}\n\n{found.proposal.details}"
    proposal = found.proposal.model_copy(update={"title": title, "details": details.strip()})
    return found.model_copy(update={"wait": wait, "proposal": proposal})


def _event(context: HandlerContext, words: str, after_a_run: bool) -> events.Event | None:
    workspace = context.workspace
    rows: list[Repo | SavedAction] = [*workspace.repos.all(), *workspace.actions.all()]
    names = [name for row in rows for name in (row.name, *row.aliases)]
    texts = (context.original.text, *(turn.text for turn in context.turns[-RECENT_TURNS:]))
    about_ci = not after_a_run and _holds(words, "it") and _holds(context.original.text, "ci")
    return events.read(
        f"{words} ci" if about_ci and not _holds(words, *events.MERGED) else words,
        names=names,
        after_a_run=after_a_run,
        after_a_pull=any(map(pulls.ANY.search, texts)),
    )


def _follows_a_run(context: HandlerContext, earlier: Sequence[HandlerContext]) -> bool:
    intents = [each.request.intent.value for each in earlier]
    if place := context.message.completes_position:
        first = context.original.decisions.filter(position__lt=place)
        intents += first.values_list("intent", flat=True)
    return Intent.RUN_ACTION in intents


def _has_failed_already(context: HandlerContext, wait: Wait) -> bool:
    """It may have, while the author was answering a question about what is to follow it."""
    if not (place := context.message.completes_position) or wait.decision:
        return False
    before = context.original.decisions.filter(position__lt=place, intent=Intent.RUN_ACTION)
    return before.filter(effects__state=Effect.State.FAILED).exists()


def _for_run_in_thread(context: HandlerContext, words: str) -> Wait | None:
    """For "when that's through", if a run is the last thing that was asked for in the thread."""
    if not words:
        return None
    run, decision = _last_run(context)
    for action in context.workspace.actions.all() if run else ():
        meant = _holds(words, action.name, *action.aliases, "it", "this", "that", "thats")
        if meant and _holds(run, action.name):
            return Wait(kind="run", words=f"once {run} has succeeded", decision=decision)
    return None


def _last_run(context: HandlerContext) -> tuple[str, int]:
    """Words that name it, and its decision. A dry run has only what Relay last said."""
    if not context.thread.pk:
        return next((turn.text for turn in context.turns[::-1] if turn.author == RELAY), ""), 0
    asked = Decision.objects.filter(message__thread=context.thread, outcome__in=ACTING)
    last = asked.exclude(message=context.message.pk).order_by("pk").last()
    if not (last and last.message.matches):
        return "", 0
    if not (run := Match.model_validate(last.message.matches[last.position]).run):
        return "", 0
    return f"{run.action} on {run.repo}" if run.repo else run.action, last.pk


def _holds(text: str, *names: str) -> bool:
    said = f" {spelling(text)} "
    return any(f" {spelling(name)} " in said for name in names)


def _time(words: str, now: datetime) -> Wait:
    found = times.moments(words, now)
    # The card shows the moment, so of two readings the nearer is offered.
    moment = next((one for one in found if one > timezone.now()), None)
    if moment is None:
        raise Permanent(f"{times.written(found[-1])} has passed, so I did nothing.")
    if moment > now + MAX_WAIT:
        raise Permanent(
            f"I wait for up to {MAX_WAIT.days} days, and {times.written(moment)} is further off."
        )
    return Wait(kind="time", words=f"on {times.written(moment)}", at=moment)


def _on_github(
    context: HandlerContext, found: Match, event: events.Event, *, at_once: bool
) -> tuple[Wait, Match]:
    slug, number = (event.slug, event.pull) if event.pull else _last_pull(context, event)
    tickets = {change.ticket.upper() for change in found.changes_shown}
    # "Close ENG-4 once its PR is merged."
    ticket = "".join(tickets) if event.about_a_pull and not number and len(tickets) == 1 else ""
    if event.about_a_pull and not (number or references(ticket)):
        raise Permanent(WHICH_PULL)
    looks_up = context.message.pk and not context.message.outsider  # A dry run looks nothing up.
    repo = _repo(context, found, slug)
    is_named = slug or (repo and _holds(context.request.wait, repo.name, *repo.aliases))
    if looks_up and (number or ticket) and not is_named:
        repo = _repo_with_pull(context, repo, number, ticket)
    on_same_repo = found.run is not None and repo is not None and found.repo_id == repo.pk
    given_branch = found.run.parameters.get(BRANCH, "") if found.run and on_same_repo else ""
    branch = event.branch or given_branch
    if not looks_up:
        if on_same_repo and event.kind == "checks":
            found = actions.match(context, branch=event.branch)
        return Wait(kind=event.kind, words=context.request.wait), found
    client = github_client(context.workspace)
    if repo is None or not repo.github:
        raise Permanent("I can't tell which repo on GitHub to watch. Please name one of Relay's.")
    if ticket:
        if len(its := pulls.open_for(repo, ticket)) != 1:
            raise Permanent(WHICH_PULL)
        number = its[0].number
    wait = Wait(kind=event.kind, words="", repo=repo.github, pull=number)
    if number:
        pull = client.pull(repo.github, number)
        if pull.state != "open":
            raise Permanent(f"{repo.github}#{number} is {pull.state} already, so I did nothing.")
        subject, branch, commit = f"{repo.github}#{number}", pull.head, pull.head_sha
    else:
        branch = branch or client.repository(repo.github).default_branch
        if (tip := client.tip(repo.github, branch)) is None:
            raise Permanent(f"{repo} has no branch called {branch}, so I did nothing.")
        subject, commit = f"{branch} of {repo}", tip[0]

    if event.kind == "merge":
        words = f"once {subject} is merged"
        if on_same_repo and given_branch in ("", pull.head):
            found = actions.match(context, on_merge_commit=True)
            words += ", on the commit that the merge makes"
        return wait.model_copy(update={"words": words}), found
    if on_same_repo:
        found = actions.match(context, branch=branch if event.branch or number else "")
        if found.proposal and found.proposal.payload["commit"] != commit:
            raise Permanent(
                f"{found.action} would not run on the commit that is checked on {subject},"
                " so I did nothing."
            )
    # Or someone would be asked to approve a wait that is bound to end.
    if at_once and (failed := checking.failed_names(client.checks(repo.github, commit))):
        raise Permanent(f"I did nothing, as these checks failed on {subject} already: {failed}.")
    words = f"once the checks pass on {subject}, at commit {commits.short(commit)}"
    return wait.model_copy(update={"words": words, "branch": branch, "commit": commit}), found


def _last_pull(context: HandlerContext, event: events.Event) -> tuple[str, int]:
    """The pull request that "the PR" or "it" means."""
    if not event.about_a_pull:
        return "", 0
    for text in (context.original.text, *(turn.text for turn in reversed(context.turns))):
        named = {(slug, int(linked or bare)) for slug, linked, bare in pulls.ANY.findall(text)}
        if len({number for _, number in named}) == 1:
            return max(named)
        if named:
            raise Permanent(WHICH_PULL)
    return "", 0


def _repo(context: HandlerContext, found: Match, slug: str) -> Repo | None:
    repos = list(context.workspace.repos.all())
    if slug:
        return next((repo for repo in repos if repo.github.casefold() == slug.casefold()), None)
    thread = context.thread
    tests: tuple[Callable[[Repo], bool], ...] = (
        lambda repo: _holds(context.request.wait, repo.name, *repo.aliases),
        lambda repo: repo.pk == (found.repo_id or thread.repo_id or thread.channel.default_repo_id),
        lambda repo: bool(repo.github),
    )
    fitting = next((hits for test in tests if (hits := list(filter(test, repos)))), [])
    return fitting[0] if len(fitting) == 1 else None


def _repo_with_pull(
    context: HandlerContext, likely: Repo | None, number: int, ticket: str
) -> Repo | None:
    """The likely repo if it has that pull request at all, or else the one where it is open."""

    def states(repo: Repo) -> list[str]:
        if ticket:
            return [pull.state for pull in pulls.open_for(repo, ticket)]
        try:
            return [pulls.read(repo, number).state]
        except NotFound:
            return []

    others = list(context.workspace.repos.exclude(github="").exclude(pk=likely.pk if likely else 0))
    if not others or (likely and likely.github and states(likely)):
        return likely
    having = [repo for repo in others if "open" in states(repo)]
    if len(having) == 1:
        return having[0]
    if having:
        names = " and ".join(repo.name for repo in having)
        raise Permanent(f"{names} each have such a pull request. Ask again with its link.")
    raise Permanent("I found no such open pull request in any repo, so I did nothing.")
