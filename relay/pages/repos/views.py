"""Settings → Repos."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from integrations.process import sandbox
from relay.pages.access import ADMIN, PageRequest, requires
from relay.pages.repos.forms import RepoForm
from relay.pages.shortcuts import with_message
from routing.models import Job, Repo
from routing.workspaces import repos


@requires(ADMIN)
def index(request: PageRequest) -> HttpResponse:
    fetches = request.workspace.jobs.filter(kind="repo.refresh", state__in=Job.UNFINISHED)
    context = {
        "fetching": set(fetches.values_list("subject", flat=True)),
        "repos": request.workspace.repos.order_by("name"),
    }
    return render(request, f"repos/{'list' if request.htmx else 'index'}.html", context)


@requires(ADMIN)
def add(request: PageRequest) -> HttpResponse:
    return _edit(request, Repo(workspace=request.workspace))


@requires(ADMIN)
def edit(request: PageRequest, pk: int) -> HttpResponse:
    return _edit(request, get_object_or_404(request.workspace.repos, pk=pk))


@requires(ADMIN)
@require_POST
def fetch(request: PageRequest, pk: int) -> HttpResponse:
    repos.request_refresh(get_object_or_404(request.workspace.repos, pk=pk))
    return redirect("repos", request.workspace.slug)


@requires(ADMIN)
@require_POST
def remove(request: PageRequest, pk: int) -> HttpResponse:
    repo = get_object_or_404(request.workspace.repos, pk=pk)
    with with_message(request, f"Removed {repo} from Relay. The repo itself is untouched."):
        repos.remove_repo(repo, actor=request.person)
    return redirect("repos", request.workspace.slug)


def _edit(request: PageRequest, repo: Repo) -> HttpResponse:
    heading = repo.name or "New repo"
    form = RepoForm(request.POST or None, instance=repo, superuser=request.user.is_superuser)
    if form.is_bound and form.store(actor=request.person):
        messages.success(request, f"Saved {repo}.")
        return redirect("repos", request.workspace.slug)
    context = {"form": form, "repo": repo, "heading": heading, "no_sandbox": sandbox.problem()}
    return render(request, "repos/edit.html", context)
