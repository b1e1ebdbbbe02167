"""Reviewing a pull request. The approver sees the very words that will be posted."""

from contextlib import suppress

from integrations.chat import code, link, plain
from integrations.errors import Permanent, ServiceError
from integrations.github import Pull, ReviewNote
from routing.approvals import Proposal
from routing.handlers.codebase import ci, pulls
from routing.handlers.codebase.prose import Prose
from routing.handlers.codebase.pull_tools import PullTools
from routing.handlers.codebase.tools import CodeTools
from routing.handlers.codebase.view import View, github_of
from routing.handlers.context import HandlerContext
from routing.handlers.plan import asking, publishing, wording
from routing.handlers.plan.task import Task
from routing.handlers.plan.types import CannotPlan, PullReview, Review
from routing.jobs import effects
from routing.models import Approval, Effect

TASK = """
Review the pull request. Read its diff, and the code around it where that matters. Report faults
that would hurt: wrong behaviour, lost data, security, missing tests. Leave out matters of taste.
Give a short summary, and a note for each fault on the line where it is. If you find none, say so.
A person reads the review before it is posted as a comment; you neither approve nor block.
"""


def propose(task: Task) -> Proposal:
    pull = _pull_meant(task)
    view = View.fresh(task.repo)
    if view.mirror.find(pull.head_sha):  # One from a fork is not in the mirror.
        view = view.at(pull.head_sha)
    tools = CodeTools(view)
    loop = task.start("review", task=TASK, tools=[*tools.tools(), *PullTools(tools).tools()])
    shown = "the pull request's head" if view.snapshot.id == pull.head_sha else "the default branch"
    review = loop.run(task.opening(pull_request=pull.number, file_tools_show=shown), Review)

    work = PullReview(
        **task.common,
        review=review,
        github=task.repo.github,
        number=pull.number,
        commit=pull.head_sha,
    )
    prose = Prose()
    parts = [
        f"Once this is approved I post these comments on"
        f" {link(f'#{pull.number} {pull.title}', pull.url)} at {code(pull.head_sha[:7])}.",
        "I reached my reading limit before I had seen all of it." if loop.cut_short else "",
        prose(review.summary),
        *(f"{code(f'{note.path}:{note.line}')}\n\n{prose(note.body)}" for note in review.notes),
    ]
    return task.proposal(work, title=f"Review of PR {pull.number} in {task.repo.name}", parts=parts)


def instead(task: Task, *, why: str) -> str:
    """What Relay can say of the pull request with no model."""
    reason = f"I can't review that. {plain(why)}"
    with suppress(CannotPlan, ServiceError):
        return f"{reason}\n\n{ci.pull_status(task.repo, _pull_meant(task))}"
    return reason


def post(context: HandlerContext, work: PullReview, approval: Approval) -> None:
    def send(key: str) -> effects.Values:
        client, write = github_of(publishing.approved_repo(context, work)), wording.for_github
        url = client.review(
            work.github,
            work.number,
            commit=work.commit,
            body=f"{write(work.review.summary)}\n\n{wording.provenance(approval)}",
            notes=[
                ReviewNote(note.path, note.line, write(note.body)) for note in work.review.notes
            ],
            key=key,
        )
        return {"url": url}

    summary = f"Post a review of PR {work.number}"
    effect = effects.perform(
        approval.decision, "review", summary=summary, send=send, repeatable=True
    )
    if effect.state == Effect.State.DONE:
        text = f"I posted {link(f'the review of PR {work.number}', effect.result['url'])}."
    else:
        text = f"I could not post the review. {plain(effect.error)}"
    context.reply(text, name="result")


def _pull_meant(task: Task) -> Pull:
    repo, context = task.repo, task.context
    try:
        client = github_of(repo)
        if pull := pulls.named(context, repo, task.request):
            return pull
        if bare := asking.BY_NUMBER.search(task.request):
            return pulls.read(repo, int(bare[1]))
        if task.own_branch and (own := client.find_pull(repo.github, head=task.own_branch)):
            return own
        if number := pulls.number_in_thread(context, repo):
            return pulls.read(repo, number)
    except Permanent as error:
        raise CannotPlan(f"I can't review that. {plain(str(error))}") from None
    raise CannotPlan("Which pull request? Ask again with its number, such as `review PR 12`.")
