from typing import Any

from django import forms

from relay.pages import choices
from relay.pages.actions.fields import CommandField, ListField, show_errors
from relay.pages.merging import MergingForm
from routing.models import Channel, Person, Repo
from routing.workspaces.repos import save_repo


class RepoForm(MergingForm, forms.ModelForm):
    aliases = ListField(required=False, help_text="Other names for it, parted by commas.")
    channels = forms.ModelMultipleChoiceField(
        Channel.objects.none(),
        label="Default repo in",
        help_text="Requests in these channels mean this repo unless they name another.",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    check_command = CommandField(
        required=False,
        max_length=10_000,
        help_text="Run on Relay's changes in a sandbox with no network, such as: make test",
    )
    check_dependencies = ListField(
        label="Folders that checks may read",
        required=False,
        help_text="Full paths on Relay's host, such as a virtual environment, parted by commas.",
    )

    class Meta:
        model = Repo
        fields = [
            *("name", "url", "aliases", "channels", "github", "approvers"),
            *("check_command", "check_dependencies", "allow_ci"),
        ]
        help_texts = {
            "url": "A private repo on GitHub is fetched with the workspace's GitHub connection.",
            "github": "Filled in from the address, if that is on GitHub.",
            "approvers": "Who approves plans for it. With nobody ticked, every approver can.",
            "allow_ci": "CI would run Relay's unreviewed code with the repo's secrets.",
        }
        widgets = {"approvers": forms.CheckboxSelectMultiple}

    def __init__(self, data: Any, *, instance: Repo, superuser: bool) -> None:
        initial = {"channels": instance.channel_set.all()} if instance.pk else {}
        super().__init__(data, instance=instance, initial=initial)
        self.superuser = superuser
        workspace, fields = instance.workspace, dict[str, Any](self.fields)
        choices.offer_people(fields["approvers"], workspace, self.initial.get("approvers", ()))
        fields["channels"].queryset = choices.channels(workspace, self.initial.get("channels", ()))
        if not fields["channels"].queryset:
            del self.fields["channels"]
        if not superuser:
            del self.fields["check_dependencies"]
            fields["url"].label = "HTTPS URL"

    def store(self, *, actor: Person) -> bool:
        """Save the repo, or put what is wrong on the form."""
        if not self.is_valid():
            return False
        try:
            save_repo(
                self.instance,
                actor=actor,
                superuser=self.superuser,
                approvers=self.cleaned_data["approvers"],
                channels=self.cleaned_data.get("channels"),
            )
        except forms.ValidationError as error:
            show_errors(self, error)
        return not self.errors
