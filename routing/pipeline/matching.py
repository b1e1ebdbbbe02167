"""From a message's requests to the facts that the router is given. Nothing is changed."""

from dataclasses import replace

from integrations.chat import plain
from integrations.errors import Permanent
from routing import router
from routing.handlers import actions, answer, tickets, waits
from routing.handlers.context import HandlerContext, Match, Question
from routing.models import Message
from routing.pipeline import repos
from routing.pipeline.reading import Names
from routing.router import Facts, Intent, Outcome, Route
from routing.understand.types import RELAY, SILENT, Turn, Understanding


def match(
    message: Message, understanding: Understanding, turns: tuple[Turn, ...], names: Names
) -> list[HandlerContext]:
    contexts = [
        HandlerContext(message, request, turns, position)
        for position, request in enumerate(understanding.requests)
    ]
    for context in contexts:
        context.match = _match(context, contexts[: context.position], names)
    return contexts


def facts(contexts: list[HandlerContext], threshold: float) -> list[Facts]:
    """Each request's own facts, and what follows from the others in its message."""
    total = sum(context.match.changes + context.match.deletes for context in contexts)
    result, in_doubt = [], False
    for own in map(_facts, contexts):
        others = total - own.changes - own.deletes
        result.append(replace(own, other_changes=others, stated=own.stated and not in_doubt))
        # What comes after a part that is not done may have depended on it.
        verdict = router.decide(result[-1], threshold)
        in_doubt |= verdict.route is Route.CLARIFY or verdict.outcome is Outcome.REFUSE
    return result


def _match(context: HandlerContext, earlier: list[HandlerContext], names: Names) -> Match:
    request = context.request
    try:
        if request.cannot:
            raise Permanent(request.cannot)
        found = _match_names(context, names)
        if request.wait and not found.question and request.intent not in SILENT:
            return waits.match(context, found, earlier)
    except Permanent as error:
        return Match(question=Question(text=plain(str(error))), not_done=(context.text,))
    return found


def _match_names(context: HandlerContext, names: Names) -> Match:
    if tickets.is_asked_about(context.request):
        return tickets.match(context)
    match context.request.intent:
        case Intent.QUESTION | Intent.CODE_TASK:
            return repos.match(context, names.repos)
        case Intent.PM_ACTION:
            return tickets.match(context)
        case Intent.RUN_ACTION:
            return actions.match(context)
    return Match()


def _facts(context: HandlerContext) -> Facts:
    message, request, match = context.message, context.request, context.match
    # A missing repo or action has a rule of its own. A doubt about tickets is a question.
    about_tickets = request.intent is Intent.PM_ACTION or tickets.is_asked_about(request)
    in_doubt = match.question and (about_tickets or match.not_done)
    own_credential = match.proposal and match.proposal.credential_owner_id
    return Facts(
        intent=request.intent,
        confidence=request.confidence,
        addressed=message.addressed,
        in_thread=bool(context.turns),
        clarifying_question=bool(request.question or in_doubt),
        needs_repo=request.needs_repo and not answer.spans_repos(context),
        repo_matched=bool(match.repo),
        action_matched=bool(match.action),
        own_connection=bool(message.on_behalf_of_id or own_credential),
        changes=match.changes,
        deletes=match.deletes,
        outsider=message.involves_outsiders,
        channel_open=context.thread.channel.open_for_reads,
        action_allowed=match.action_allowed,
        action_needs_approval=match.action_needs_approval,
        waits=bool(match.wait),
        others_spoke=any(turn.author not in (RELAY, context.author.name) for turn in context.turns),
        late=message.late,
        stated=request.stated if match.stated is None else match.stated,
    )
