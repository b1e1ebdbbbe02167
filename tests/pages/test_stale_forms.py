"""Two tabs on one form: the older saves only what its user changed, and a conflict is refused."""

from html.parser import HTMLParser

import pytest
from django.utils.datastructures import MultiValueDict

from routing.models import SavedAction, Workspace
from tests.support.trackers import fake, tracker

__all__ = ["fake", "tracker"]

SETTINGS = "/w/acme/settings/"


class Forms(HTMLParser):
    """What a browser would post for each form on a page."""

    def __init__(self, html):
        super().__init__()
        self.forms, self.select = [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append(MultiValueDict())
        elif tag == "select":
            self.select = given["name"]
        elif tag == "option" and "selected" in given:
            self.forms[-1].appendlist(self.select, given["value"])
        elif tag == "input" and "name" in given and given.get("type") != "submit":
            ticks = given.get("type") in ("checkbox", "radio")
            if not ticks or "checked" in given:
                self.forms[-1].appendlist(given["name"], given.get("value", "on" if ticks else ""))


class Tab:
    def __init__(self, client, url, field):
        self.client, self.url, self.field = client, url, field
        self.read(client.get(url))

    def read(self, response):
        self.values = next(
            dict(it.lists()) for it in Forms(response.text).forms if self.field in it
        )

    def save(self, **changes):
        response = self.client.post(self.url, self.values | {"do": "save"} | changes)
        if response.status_code == 200:
            self.read(response)
        return response


@pytest.fixture
def rows(workspace, ana, bo):
    return {
        "workspace": workspace,
        "person": bo,
        "user": ana.user,
        "channel": workspace.channels.create(source="slack", external_id="C1", name="#dev"),
        "repo": workspace.repos.create(name="api", url="https://github.com/acme/api"),
        "action": workspace.actions.create(
            name="ship",
            kind="ship",
            command=["echo", "two words"],
            parameters=[{"name": "to", "choices": ["qa", "live"], "default": ""}],
        ),
    }


@pytest.fixture
def open_tab(as_person, root):
    return lambda url, field: Tab(as_person(root), url, field)


# The row, its page, a field with two rival values, and another field with a new value.
FORMS = [
    ("workspace", SETTINGS, ("mode", "paused", "watch"), ("name", "Apex")),
    ("workspace", SETTINGS + "workflow/", ("retention_days", 365, 7), ("daily_spend_cap", 5)),
    ("channel", SETTINGS + "channels/{}/", ("mode", "paused", "watch"), ("open_for_reads", True)),
    ("repo", SETTINGS + "repos/{}/", ("name", "core", "base"), ("allow_ci", True)),
    ("action", SETTINGS + "actions/{}/", ("timeout", 60, 5), ("kind", "release")),
    (
        "workspace",
        "/admin/routing/workspace/{}/change/",
        ("mode", "paused", "watch"),
        ("name", "X"),
    ),
    ("person", "/admin/routing/person/{}/change/", ("name", "Bob", "Rob"), ("is_support", True)),
    ("user", "/admin/routing/user/{}/change/", ("first_name", "A", "B"), ("last_name", "Lee")),
]


@pytest.mark.parametrize(("kind", "url", "contested", "other"), FORMS)
def test_an_older_tab_keeps_newer_settings_and_a_conflict_takes_a_second_save(
    rows, open_tab, kind, url, contested, other
):
    row, (field, first, second), (other_field, other_value) = rows[kind], contested, other
    newer, older, rival = (open_tab(url.format(row.pk), field) for _ in range(3))

    def stored():
        row.refresh_from_db()
        return getattr(row, field), getattr(row, other_field)

    newer.save(**{field: first})
    older.save(**{other_field: other_value})
    assert stored() == (first, other_value)

    assert "Someone else changed this" in rival.save(**{field: second}).text
    assert stored() == (first, other_value)
    rival.save()
    assert stored() == (second, other_value)


def test_an_older_tab_does_not_untick_or_tick_again(rows, open_tab, ana, bo):
    action, url = rows["action"], f"{SETTINGS}actions/{rows['action'].pk}/"
    action.people.add(ana)
    newer, older = open_tab(url, "timeout"), open_tab(url, "timeout")

    newer.save(people=[bo.pk], needs_approval="true", **{"parameter-0-choices": "qa"})
    older.save(timeout=60)

    action = SavedAction.objects.get()
    assert (list(action.people.all()), action.needs_approval, action.timeout) == ([bo], True, 60)
    assert action.parameters == [{"name": "to", "choices": ["qa"]}]


def test_rival_parameters_roles_and_thresholds_are_refused(rows, open_tab, bo):
    for url, field, first, second in (
        (f"{SETTINGS}actions/{rows['action'].pk}/", "parameter-0-choices", "qa", "live"),
        (f"{SETTINGS}members/{bo.pk}/", "roles", ["support"], ["approver", "admin"]),
        (f"{SETTINGS}workflow/", "threshold", "0.8", "0.2"),
    ):
        newer, older = open_tab(url, field), open_tab(url, field)
        assert newer.save(**{field: first}).status_code == 302
        assert "Someone else changed this" in older.save(**{field: second}).text

    bo.refresh_from_db()
    assert SavedAction.objects.get().parameters[0]["choices"] == ["qa"]
    assert (bo.is_approver, bo.is_admin, Workspace.objects.get().threshold) == (False, False, 0.8)


def test_an_older_tab_does_not_open_a_trackers_team_again(tracker, workspace, open_tab):
    url = f"{SETTINGS}trackers/{tracker.service}/areas/"
    newer, older = open_tab(url, "areas"), open_tab(url, "areas")
    kept, _ = older.values["areas"]

    newer.save(areas=[kept])
    older.save()

    assert [area["id"] for area in workspace.connections.get().config["areas"]] == [kept]
