from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from integrations.slack.types import Channel, Member
from relay.pages.merging import MergingForm
from routing.services.base import secret_field
from routing.workspaces.roles import Role


class AppForm(forms.Form):
    """A field that is left empty keeps the value that is stored."""

    bot_token = secret_field("Bot token", "Starts with xoxb-. Under Install App.")
    app_token = secret_field(
        "App-level token",
        "Starts with xapp-. Make one with the scope connections:write, under Basic Information.",
    )
    signing_secret = secret_field("Signing secret", "Under Basic Information.")
    client_id = secret_field("Client ID", "Optional, under Basic Information.")
    client_secret = secret_field(
        "Client secret", "With both, people connect their own account without pasting a token."
    )

    def __init__(self, data: Any, *, stored: Mapping[str, str], socket: bool, oauth: bool) -> None:
        super().__init__(data)
        del self.fields["signing_secret" if socket else "app_token"]
        if not oauth:
            del self.fields["client_id"], self.fields["client_secret"]
        for name, field in self.fields.items():
            field.required = name not in stored and not name.startswith("client_")
            if name in stored:
                field.widget.attrs["placeholder"] = "Stored. Leave empty to keep it."
        # An app uses one transport or the other, and it is the app-level token that says which.
        self._kept = {name: stored[name] for name in stored if socket or name != "app_token"}

    @property
    def secrets(self) -> dict[str, str]:
        return self._kept | {name: value for name, value in self.cleaned_data.items() if value}


class AddMemberForm(forms.Form):
    member = forms.ChoiceField(label="Person")
    roles = forms.MultipleChoiceField(choices=Role.choices, widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, *, members: Iterable[Member]) -> None:
        super().__init__(data)
        choices = [(member.id, _full_name(member)) for member in members]
        self.fields["member"].choices = [("", "Choose…"), *choices]  # type: ignore[attr-defined]


class TokenForm(forms.Form):
    token = secret_field(
        "Your user token",
        "Starts with xoxp-. It must come from this workspace's Relay app, installed by you.",
    )


class ListeningForm(MergingForm, forms.Form):
    channels = forms.MultipleChoiceField(
        label="Channels where Relay handles requests that mention you",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    dms = forms.BooleanField(
        label="Direct messages",
        help_text="Relay reads what others send you, and what mentions you in group messages.",
        required=False,
    )

    def __init__(self, data: Any, *, channels: Iterable[Channel], chosen: dict[str, Any]) -> None:
        super().__init__(data, initial=chosen)
        choices = [(channel.id, f"#{channel.name}") for channel in channels]
        self.fields["channels"].choices = sorted(choices, key=lambda choice: choice[1])  # type: ignore[attr-defined]


def _full_name(member: Member) -> str:
    """Anyone can take any display name, so the handle is shown beside it."""
    return f"{member.real_name or member.name} (@{member.handle})"
