from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.html import format_html

from integrations.errors import ServiceError
from integrations.tracker import Team
from relay.pages.merging import MergingForm
from routing.models import Channel, Connection, Mode, Workspace
from routing.services import registry
from routing.trackers import TrackerAccess
from routing.workspaces.roles import Role

MODES = {
    Mode.LIVE: "Relay answers and acts.",
    Mode.WATCH: "Relay logs what it would have done, and answers no new request.",
    Mode.PAUSED: "Relay answers no new request, and holds work that has not started.",
}
ROLES = {
    Role.ADMIN: "Changes settings and members, and reads the log.",
    Role.APPROVER: "Decides deletes, code plans and held actions.",
    Role.SUPPORT: "Reads the log, without the text of private messages.",
}


def explained(meanings: Mapping[Any, str]) -> list[tuple[str, str]]:
    return [
        (choice.value, format_html("<span>{}<small>{}</small></span>", choice.label, meaning))
        for choice, meaning in meanings.items()
    ]


class GeneralForm(MergingForm, forms.ModelForm):
    mode = forms.ChoiceField(
        choices=explained(MODES),
        widget=forms.RadioSelect,
        help_text="In every mode, admins get notices and flags in Slack, and cards that are"
        " already posted stay up to date.",
    )

    class Meta:
        model = Workspace
        fields = ["name", "mode"]


class ChannelForm(MergingForm, forms.ModelForm):
    mode = forms.ChoiceField(
        choices=explained(MODES),
        widget=forms.RadioSelect,
        help_text="If the workspace's mode is stricter, that one counts.",
    )
    default_tracker = forms.ChoiceField(required=False)

    class Meta:
        model = Channel
        fields = ["mode", "default_repo", "default_tracker", "default_team", "open_for_reads"]
        labels = {"open_for_reads": "Open for reads"}
        help_texts = {
            "default_repo": "Used when neither the message nor its thread names a repo.",
            "default_team": "Where new tickets go: a team's key or name, or a list's name.",
            "open_for_reads": "Guests and people from other companies can get answers here, about"
            " any repo and ticket that Relay can read. They can never change anything.",
        }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        workspace = self.instance.workspace
        repo, tracker = self.fields["default_repo"], self.fields["default_tracker"]
        assert isinstance(repo, forms.ModelChoiceField) and isinstance(tracker, forms.ChoiceField)
        repo.queryset, repo.empty_label = workspace.repos.order_by("name"), "None"
        known = {*workspace.connections.values_list("service", flat=True)}
        known.add(self.instance.default_tracker)
        trackers = [
            (name, it.label) for name, it in registry.remote_trackers().items() if name in known
        ]
        tracker.choices = [("", "None"), *trackers]
        if not trackers:
            del self.fields["default_tracker"]

    def clean_default_team(self) -> str:
        name, tracker = self.cleaned_data["default_team"], self.cleaned_data.get("default_tracker")
        if not name or {"default_team", "default_tracker"}.isdisjoint(self.changed_data):
            return name
        connections = self.instance.workspace.connections.filter(
            service__in=[tracker] if tracker else registry.trackers()
        )
        # Members' own keys count only where the workspace has none: they see private teams.
        usable = connections.filter(owner=None) or connections
        try:
            teams = [team for connection in usable for team in _teams(connection)]
        except ServiceError as error:
            raise forms.ValidationError(f"Relay could not check that name. {error}") from None
        if not usable:
            raise forms.ValidationError("Connect a tracker first.")
        known = {it.casefold() for team in teams for it in (team.id, team.key, team.name)}
        if name.casefold() not in known:
            raise forms.ValidationError(f"Relay's tracker has no team or list called “{name}”.")
        return name


def _teams(connection: Connection) -> tuple[Team, ...]:
    access = TrackerAccess(connection)
    access.max_age = 0  # The team may have been made a moment ago.
    return access.teams()


class RolesForm(MergingForm, forms.Form):
    roles = forms.MultipleChoiceField(
        choices=explained(ROLES),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="With no role, a member can use Try and open their own requests.",
    )


class InviteForm(RolesForm):
    name = forms.CharField(label="Who is it for?", max_length=150)
    field_order = ["name"]
