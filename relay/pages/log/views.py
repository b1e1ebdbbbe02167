"""The log as a list, and its export."""

from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRedirect, push_url

from integrations.slack import links
from relay.pages.access import ADMIN, SUPPORT, PageRequest, requires
from relay.pages.log.filters import FilterForm
from relay.pages.shortcuts import parse_id
from routing import audit
from routing.models import Decision
from routing.reports import export, slack_links
from routing.reports.listing import MAX_COUNTED, DecisionList

FORMATS = {
    "csv": (export.as_csv, "text/csv; charset=utf-8"),
    "jsonl": (export.as_json_lines, "application/x-ndjson"),
}


@requires(SUPPORT, ADMIN)
@require_GET
def log(request: PageRequest) -> HttpResponse:
    workspace = request.workspace
    form = FilterForm(request.GET, workspace)
    context: dict[str, object] = {"form": form}
    if link := links.parse(request.GET.get("q", "")):
        found = slack_links.trace(workspace, link)
        if isinstance(found, Decision):
            away = redirect("decision", workspace.slug, found.pk)
            return HttpResponseClientRedirect(away.url) if request.htmx else away
        context["unread"] = found
    elif form.is_valid():
        before, after = (parse_id(request.GET.get(name, "")) for name in ("before", "after"))
        listing = DecisionList(workspace, form.criteria())
        page = listing.page(before=before, after=after)
        for row in page.rows:
            row["author_name"] = form.namesakes.get(row["author"], row["author_name"])
        count = listing.count() if page.has_newer or page.has_older else len(page.rows)
        context |= {"page": page, "count": count, "max_counted": MAX_COUNTED}

    if not request.htmx or request.htmx.history_restore_request:
        return render(request, "log/list.html", context)
    # The browser sends every field, so the address gets only those that are set.
    query = form.query if form.is_valid() else request.GET.urlencode()
    address = f"{request.path}?{query}" if query else request.path
    return push_url(render(request, "log/results.html", context), address)


@requires(SUPPORT, ADMIN)
@require_GET
def download(request: PageRequest) -> HttpResponseBase:
    workspace, kind = request.workspace, request.GET.get("format", "csv").lower()
    if kind not in FORMATS:
        raise Http404
    form = FilterForm(request.GET, workspace)
    if not form.is_valid():
        return render(request, "log/list.html", {"form": form}, status=400)
    write, content_type = FORMATS[kind]
    audit.record("log.exported", workspace=workspace, actor=request.person, subject=kind)
    name = f"relay-{workspace.slug}-{timezone.now():%F}.{kind}"
    return StreamingHttpResponse(
        write(DecisionList(workspace, form.criteria())),
        content_type=content_type,
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )
