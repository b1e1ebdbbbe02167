from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.html import format_html

from routing.models import Channel, Mode, Workspace
from routing.services import registry
from routing.workspaces.roles import Role

MODES = {
    Mode.LIVE: "Relay answers and acts.",
    Mode.WATCH: "Relay logs what it would have done, and says nothing.",
    Mode.PAUSED: "Relay says nothing, and holds approved work that has not started.",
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


class GeneralForm(forms.ModelForm):
    mode = forms.ChoiceField(choices=explained(MODES), widget=forms.RadioSelect)

    class Meta:
        model = Workspace
        fields = ["name", "mode"]


class ChannelForm(forms.ModelForm):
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
            "default_team": "Where new tickets go: a Linear team's key or name, or a ClickUp list.",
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


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        choices=explained(ROLES),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="With no role, a member can use Try and open their own requests.",
    )


class InviteForm(RolesForm):
    name = forms.CharField(label="Who is it for?", max_length=150)
    field_order = ["name"]
