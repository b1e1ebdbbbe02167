"""An approved change, step by step: commit, push, pull request, report.

Each step is recorded as an effect, so a job that runs again goes on from where it stopped.
"""

from datetime import datetime
from functools import partial

from integrations.chat import code, link, plain
from integrations.errors import Permanent
from routing.handlers.codebase.prose import Prose
from routing.handlers.codebase.view import View, github_of
from routing.handlers.context import HandlerContext
from routing.handlers.plan import editing, origin, wording
from routing.handlers.plan.editing import Made
from routing.handlers.plan.types import Change, Work
from routing.handlers.tickets import briefs
from routing.jobs import effects
from routing.models import Approval, Effect, Repo

State = Effect.State


def publish(
    context: HandlerContext, change: Change, approval: Approval, *, since: datetime
) -> None:
    decision = approval.decision
    commit, _ = Effect.objects.get_or_create(
        workspace=context.workspace,
        decision=decision,
        name="commit",
        defaults={"summary": "Make the change"},
    )
    if commit.state != State.FAILED:
        try:
            view = View.fresh(approved_repo(context, change))
            made = _commit(context, change, approval, view, commit, since=since)
        except Permanent as error:
            commit.state, commit.error = State.FAILED, str(error)
            commit.can_retry = not isinstance(error, effects.Obsolete)
            commit.save()
        else:
            commit.state, commit.result = State.DONE, made.model_dump(mode="json")
            commit.save()
            _push_and_open(context, change, approval, view, made)
            return
    stopped = (
        "I could not go on" if commit.result else "I could not make the change, and pushed nothing"
    )
    _report(context, f"{stopped}. {plain(commit.error)}")


def approved_repo(context: HandlerContext, work: Work) -> Repo:
    repo = context.workspace.repos.filter(pk=work.repo_id, url=work.repo_url).first()
    if repo is None:
        raise effects.Obsolete(
            "The repo was removed or given another address after this was planned."
        )
    return repo


def _commit(
    context: HandlerContext,
    change: Change,
    approval: Approval,
    view: View,
    effect: Effect,
    *,
    since: datetime,
) -> Made:
    earlier = Made.model_validate(effect.result) if effect.result else None
    pushed = approval.decision.effects.filter(name="push", state=State.DONE).exists()
    if earlier and (pushed or view.mirror.branch_holds(change.branch, earlier.commit)):
        return earlier
    if change.is_follow_up and not origin.is_open(view, change.branch):
        raise effects.Obsolete(
            "Its branch has been merged, closed or deleted. Ask again for a new one."
        )
    view = view.at(f"refs/heads/{change.branch}" if change.is_follow_up else change.base_commit)
    allow_ci = view.repo.allow_ci
    # It may have been made on another machine, or before the branch or the settings changed.
    still_right = earlier and earlier.parent == view.snapshot.id and (earlier.skips_ci or allow_ci)
    if earlier and still_right and view.mirror.find(earlier.commit):
        return earlier

    tree, made = editing.edit(
        context, change, view, since=since, progress=partial(_report, context)
    )
    allow_ci = approved_repo(context, change).allow_ci  # Editing takes minutes.
    commit = tree.commit(wording.commit_message(change, approval, allow_ci=allow_ci))
    return made.model_copy(update={"commit": commit, "skips_ci": not allow_ci})


def _push_and_open(
    context: HandlerContext, change: Change, approval: Approval, view: View, made: Made
) -> None:
    context.workspace.refresh_from_db()
    context.thread.channel.refresh_from_db()
    context.wait_while_paused()

    base = (
        (change.into or view.mirror.default_branch) if change.is_follow_up else change.base_branch
    )

    def push(key: str) -> effects.Values:
        if not view.mirror.branch_holds(change.branch, made.commit):
            view.mirror.push(made.commit, branch=change.branch)
        return {
            "repo_id": change.repo_id,
            "branch": change.branch,
            "commit": made.commit,
            "into": base,
        }

    def open_pull(key: str) -> effects.Values:
        client, body = github_of(view.repo), wording.pull_body(change, made, approval)
        title = wording.unlinked(change.plan.title)
        pull = client.open_pull(
            change.github, head=change.branch, base=base, title=title, body=body
        )
        if made.commit not in pull.body:
            client.describe_pull(change.github, pull.number, body=f"{pull.body}\n\n{body}")
        return {"number": pull.number, "url": pull.url, "draft": pull.draft}

    where = f"{code(change.branch)} in {code(view.repo.name)}"
    pushed = effects.perform(
        approval.decision, "push", summary=f"Push to {where}", send=push, repeatable=True
    )
    if pushed.state != State.DONE:
        _report(context, f"I made the change but could not push it. {plain(pushed.error)}")
        return
    news = f"I pushed {view.cite_commit(made.commit)} to {where}"
    if change.github:
        opened = effects.perform(
            approval.decision,
            "pull",
            summary="Update the pull request"
            if change.is_follow_up
            else "Open a draft pull request",
            send=open_pull,
            repeatable=True,
        )
        if opened.state == State.DONE:
            kind = "draft pull request" if opened.result["draft"] else "pull request"
            pull = link(f"{kind} #{opened.result['number']}", opened.result["url"])
            news += f" and {'updated' if change.is_follow_up else 'opened'} {pull}"
            news += _link_ticket(context, change, opened.result["url"])
        else:
            news += f", but its pull request failed. {plain(opened.error.removesuffix('.'))}"
    _report(context, "\n\n".join([f"{news}.", *wording.findings(change, made, Prose())]))


def _link_ticket(context: HandlerContext, change: Change, url: str) -> str:
    """The end of the sentence that reports the pull request."""
    if not change.ticket or change.is_follow_up:
        return ""
    try:
        effect = briefs.link(context, change.ticket, url)
        problem = "" if effect.state == State.DONE else effect.error
    except Permanent as error:
        problem = str(error)
    if problem:
        return f", but could not link it from {plain(change.ticket)}. {plain(problem.rstrip('.'))}"
    return f", linked from {plain(change.ticket)}"


def _report(context: HandlerContext, text: str) -> None:
    """One post follows the work to its end. A person's retry gets a post of its own."""
    retries = context.decision.audit_events.filter(name="approval.retried").count()
    context.reply(text, name=f"result:{retries}")
