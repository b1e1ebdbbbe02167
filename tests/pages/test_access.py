"""Every URL, opened by every kind of visitor, against one table of who may do what."""

import re
from urllib.parse import urlsplit

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from relay.pages.navigation import SECTIONS
from routing.conversations.notices import notify_admins
from routing.models import Job
from routing.models.accounts import OneTimeLink
from routing.workspaces import members

# The author made the requests that the URLs name. The stranger holds every role elsewhere.
SUPERUSER = {"superuser"}
ADMIN = SUPERUSER | {"admin"}
APPROVER = SUPERUSER | {"approver"}
READERS = ADMIN | {"support"}
AUTHOR = {"author"}
MEMBERS = READERS | APPROVER | AUTHOR | {"member"}
SIGNED_IN = MEMBERS | {"stranger"}
ANYONE = SIGNED_IN | {"anonymous"}
NOBODY = set()  # A session is not enough: these want a signature or a token.

W = "w/{slug}/"
TABLE = {
    "healthz": ANYONE,
    "metrics": NOBODY,
    "hooks/{slug}/slack": NOBODY,
    "hooks/{slug}/{service}": NOBODY,
    "login/": ANYONE,
    "logout/": ANYONE,
    "setup/{token}/": NOBODY,
    "invite/{token}/": NOBODY,
    "reset/{token}/": NOBODY,
    "signin/{token}/": NOBODY,
    "": SIGNED_IN,
    "password/": SIGNED_IN,
    "workspaces/new/": SUPERUSER,
    "admin/": SUPERUSER,
    W: MEMBERS,
    W + "try/": MEMBERS,
    W + "try/{thread}/": AUTHOR,
    W + "try/{thread}/tap/": AUTHOR,
    W + "try/threads/": MEMBERS,
    W + "me/requests/": MEMBERS,
    W + "me/github/": MEMBERS,
    W + "sample-day/": READERS,
    W + "try/new/": MEMBERS,
    W + "tickets/": MEMBERS,
    W + "approvals/": APPROVER,
    W + "approvals/count/": MEMBERS,
    W + "approvals/{approval}/": APPROVER | AUTHOR,
    W + "effects/{effect}/resolve/": APPROVER | ADMIN,
    W + "overview/": READERS,
    W + "log/": READERS,
    W + "log/export/": READERS,
    W + "log/{decision}/": READERS | AUTHOR | APPROVER,  # It was put before approvers.
    W + "log/{decision}/flag/": READERS,
    W + "log/{decision}/resolve/": ADMIN,
    W + "log/{decision}/reveal/": ADMIN,
    W + "log/{decision}/correct/": APPROVER | ADMIN,
    W + "log/{decision}/correct/review/": APPROVER | ADMIN,
    W + "runs/": READERS | APPROVER,
    W + "runs/{run}/": READERS | APPROVER | AUTHOR,
    W + "runs/{run}/cancel/": READERS | APPROVER | AUTHOR,
    W + "runs/{run}/resolve/": READERS | APPROVER | AUTHOR,
    W + "notices/{notice}/dismiss/": ADMIN,
    W + "me/": MEMBERS,
    W + "me/slack/": MEMBERS,
    W + "me/slack/oauth/": MEMBERS,
    W + "me/slack/disconnect/": MEMBERS,
    W + "me/trackers/": MEMBERS,
    W + "me/trackers/{service}/": MEMBERS,
    W + "me/trackers/{service}/confirm/": MEMBERS,
    W + "me/trackers/{service}/areas/": MEMBERS,
    W + "me/trackers/{service}/disconnect/": MEMBERS,
    W + "settings/": ADMIN,
    W + "settings/workflow/": ADMIN,
    W + "settings/channels/": ADMIN,
    W + "settings/channels/{channel}/": ADMIN,
    W + "settings/connections/": ADMIN,
    W + "settings/connections/live/": ADMIN,
    W + "settings/connections/{name}/": ADMIN,
    W + "settings/connections/{connection}/test/": ADMIN,
    W + "settings/slack/": ADMIN,
    W + "settings/slack/progress/": ADMIN,
    W + "settings/slack/disconnect/": ADMIN,
    W + "settings/slack/people/": ADMIN,
    W + "settings/trackers/{service}/": ADMIN,
    W + "settings/trackers/{service}/confirm/": ADMIN,
    W + "settings/trackers/{service}/areas/": ADMIN,
    W + "settings/trackers/{service}/comments/": ADMIN,
    W + "settings/trackers/{service}/disconnect/": ADMIN,
    W + "settings/repos/": ADMIN,
    W + "settings/repos/new/": ADMIN,
    W + "settings/repos/{repo}/": ADMIN,
    W + "settings/repos/{repo}/fetch/": ADMIN,
    W + "settings/repos/{repo}/remove/": ADMIN,
    W + "settings/actions/": ADMIN,
    W + "settings/actions/new/": ADMIN,
    W + "settings/actions/{action}/": SUPERUSER,  # It runs a command on the host.
    W + "settings/actions/{action}/remove/": SUPERUSER,
    W + "settings/members/": ADMIN,
    W + "settings/members/{person}/": ADMIN,
    W + "settings/members/invite/": ADMIN,
    W + "settings/members/links/{invite}/revoke/": ADMIN,
    W + "settings/learning/": APPROVER | ADMIN,
    W + "settings/learning/draft/": ADMIN,
    W + "settings/learning/retrain/": ADMIN,
    W + "settings/learning/discard/": ADMIN,
    W + "settings/learning/versions/{version}/use/": ADMIN,
    W + "settings/history/": ADMIN,
    W + "settings/jobs/": ADMIN,
    W + "settings/jobs/{job}/retry/": ADMIN,
}
NOT_ROWS = {"slug": "acme", "token": "made-up", "service": "linear", "name": "claude", "version": 0}
# With nothing connected, these have nothing to show even to those who are let in.
NEEDS_CONNECTION = re.compile(r"/(slack|linear)/\w+/$")


def routes(patterns, prefix=""):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver) and entry.app_name != "admin":
            yield from routes(entry.url_patterns, route)
        else:
            yield route


def shape(route):
    return re.sub(r"<[^>]+>|\{\w+\}", "*", route)


def is_let_in(client, url):
    verdicts = set()
    for send in client.get, client.post:
        with transaction.atomic():
            cookies = dict(client.cookies)
            response = send(url)
            transaction.set_rollback(True)
            client.cookies.update(cookies)
        status, target = response.status_code, urlsplit(response.get("Location", ""))
        assert status < 500 or url == "/healthz"
        if status == 404 and NEEDS_CONNECTION.search(url):
            verdicts.add(hasattr(response.wsgi_request, "person"))
        elif status != 405:
            sent_to_login = target.path.endswith("/login/") and target.query.startswith("next=")
            verdicts.add(not (sent_to_login or status in (401, 403, 404, 410)))
    (verdict,) = verdicts
    return verdict


@pytest.fixture
def rows(workspace, chat, ask_to_delete, ana, bo, chen):
    """One row of each kind that a URL can name."""
    action = workspace.actions.create(name="check", kind="check", command=["true"])
    run = chat.say("run check", understood={"intent": "run_action", "action": "check"}).runs.get()
    approval = ask_to_delete()
    chat.tap("Approve", by=bo)
    decision = approval.decision
    workspace.corrections.create(decision=decision, intent="question", made_by=ana)
    members.invite(name="Eve", roles=[], actor=chen)
    notify_admins(workspace, "Look here.", key="look")
    found = {
        "action": action,
        "approval": approval,
        "channel": decision.channel,
        "connection": workspace.connections.get(),
        "decision": decision,
        "effect": decision.effects.get(),
        "invite": OneTimeLink.objects.get(),
        "job": Job.objects.create(workspace=workspace, kind="reply", state="failed"),
        "notice": workspace.notices.get(key="look"),
        "person": ana,
        "repo": workspace.repos.create(name="api", url="https://git.invalid/api.git"),
        "run": run,
        "thread": chat.thread,
    }
    return {name: row.pk for name, row in found.items()}


@pytest.fixture
def visitors(as_person, ana, bo, chen, dara, root, stranger, add_person):
    people = {"author": ana, "approver": bo, "admin": chen, "support": dara, "superuser": root}
    people |= {"stranger": stranger, "member": add_person("Eve")}
    return {"anonymous": Client(), **{name: as_person(person) for name, person in people.items()}}


def test_the_table_lists_every_url_and_no_other():
    assert sorted(map(shape, routes(get_resolver().url_patterns))) == sorted(map(shape, TABLE))


def test_each_url_lets_in_exactly_those_whom_the_table_names(rows, visitors):
    def let_in(route):
        url = "/" + route.format(**NOT_ROWS, **rows)
        return {name for name, client in visitors.items() if is_let_in(client, url)}

    for route, allowed in TABLE.items():
        assert let_in(route) == allowed, route


def test_no_row_can_be_reached_through_another_workspaces_address(rows, visitors, workspace):
    before = workspace.audit_events.count()
    naming_rows = [route for route in TABLE if any(f"{{{name}}}" in route for name in rows)]
    for route in naming_rows:
        url = "/" + route.format(**NOT_ROWS | {"slug": "other"}, **rows)
        statuses = {visitors["stranger"].get(url).status_code}
        statuses.add(visitors["stranger"].post(url).status_code)
        assert statuses - {405} == {404}, route
    assert naming_rows and workspace.audit_events.count() == before


def test_the_sidebar_offers_each_visitor_exactly_the_pages_that_they_may_open(rows, visitors):
    paths = [entry.path for entries in SECTIONS.values() for entry in entries]
    for name in MEMBERS:
        page = visitors[name].get("/w/acme/me/").text
        sidebar = page[page.index('id="sidebar"') : page.index("<main")]
        offered = {path for path in paths if f'href="/w/acme/{path}"' in sidebar}
        assert offered == {path for path in paths if name in TABLE[W + path]}, name
