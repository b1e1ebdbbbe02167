"""Match, route and guard. Nothing here stores or changes anything."""

from dataclasses import dataclass

from integrations.chat import plain
from integrations.errors import Permanent
from routing import router
from routing.handlers import actions, answer, keywords, tickets
from routing.handlers.context import HandlerContext, Match, Question
from routing.pipeline import repos
from routing.pipeline.reading import Names
from routing.router import Facts, Intent, Verdict
from routing.understand.types import NO_MODEL, RELAY


@dataclass(frozen=True)
class Judgement:
    match: Match
    facts: Facts
    verdict: Verdict


def judge(context: HandlerContext, names: Names) -> Judgement:
    match = _match(context, names)
    facts = _facts(context, match)
    return Judgement(match, facts, router.decide(facts, context.workspace.threshold))


def _match(context: HandlerContext, names: Names) -> Match:
    understanding = context.request
    if understanding.model == NO_MODEL:
        return Match(question=Question(text=plain(understanding.note)))
    try:
        match understanding.intent:
            case Intent.QUESTION | Intent.CODE_TASK:
                return repos.match(context, names.repos)
            case Intent.PM_ACTION:
                return tickets.match(context)
            case Intent.RUN_ACTION:
                return actions.match(context)
    except Permanent as error:
        return Match(question=Question(text=plain(str(error))))
    return Match()


def _facts(context: HandlerContext, match: Match) -> Facts:
    message, understanding = context.message, context.request
    # A missing repo or action has a rule of its own. A doubt about tickets is a question.
    in_doubt = understanding.intent is Intent.PM_ACTION or understanding.model == NO_MODEL
    own_credential = match.proposal and match.proposal.credential_owner_id
    outsider = message.outsider or context.thread.channel.shared
    return Facts(
        intent=understanding.intent,
        confidence=understanding.confidence,
        addressed=message.addressed,
        in_thread=bool(context.turns),
        clarifying_question=bool(understanding.question or (in_doubt and match.question)),
        needs_repo=understanding.needs_repo and not answer.spans_repos(context),
        repo_matched=bool(match.repo),
        action_matched=bool(match.action),
        own_connection=bool(message.on_behalf_of_id or own_credential),
        changes=match.changes,
        deletes=match.deletes,
        outsider=outsider and not keywords.is_for_anyone(context),
        channel_open=context.thread.channel.open_for_reads,
        action_allowed=match.action_allowed,
        action_needs_approval=match.action_needs_approval,
        others_spoke=any(turn.author not in (RELAY, context.author.name) for turn in context.turns),
        late=message.late,
        stated=understanding.stated if match.stated is None else match.stated,
    )
