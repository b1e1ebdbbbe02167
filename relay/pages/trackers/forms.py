from typing import Any

from django import forms

from routing.models import Service
from routing.workspaces.trackers.connecting import CheckedAccount

RELAYS, MINE, THEIRS = "relays", "mine", "theirs"


def _secret(label: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": "off"})
    return forms.CharField(label=label, help_text=help_text, max_length=500, widget=widget)


class LinearKeyForm(forms.Form):
    key = _secret("API key", "In Linear: Settings → Security & access → Personal API keys.")


class ClickUpKeyForm(forms.Form):
    key = _secret("API token", "In ClickUp: Settings → Apps → API Token. It starts with pk_.")


class LinearAppForm(forms.Form):
    client_id = forms.CharField(label="Client ID", max_length=200)
    client_secret = _secret("Client secret")


class WebhookSecretForm(forms.Form):
    secret = _secret("Signing secret", "Linear shows it on the webhook's page.")


KEY_FORMS: dict[str, type[forms.Form]] = {
    Service.LINEAR: LinearKeyForm,
    Service.CLICKUP: ClickUpKeyForm,
}


class AreasForm(forms.Form):
    def __init__(self, *arguments: Any, checked: CheckedAccount, **options: Any) -> None:
        super().__init__(*arguments, **options)
        noun = "Teams" if checked.service == Service.LINEAR else "Spaces"
        self.fields["areas"] = forms.MultipleChoiceField(
            label=f"{noun} that Relay may use",
            help_text="Relay reads and changes tickets only in these. What it reads, it shows"
            " in the conversation where it was asked.",
            choices=[
                (one.id, f"{one.name} (private)" if one.private else one.name)
                for one in checked.areas
            ],
            widget=forms.CheckboxSelectMultiple,
            required=False,
        )


class ConfirmForm(AreasForm):
    """Nothing is chosen beforehand, since the answer decides whose name changes carry."""

    def __init__(self, *arguments: Any, checked: CheckedAccount, own: bool, **options: Any) -> None:
        super().__init__(*arguments, checked=checked, **options)
        if checked.account.member.is_app:
            return
        choices = {
            RELAYS: "Relay's own. Use it for everyone, and make plain changes at once.",
            MINE: "Mine. Use it only for me, and ask me before each change.",
            THEIRS: "A colleague's. Keep it as their own; they choose where it is used.",
        }
        self.fields["whose"] = forms.ChoiceField(
            label="Whose account is this?",
            choices={MINE: choices[MINE]} if own else choices,
            widget=forms.RadioSelect,
        )
        self.order_fields(["whose"])

    def clean(self) -> None:
        if self.cleaned_data.get("whose") != THEIRS and self.cleaned_data.get("areas") == []:
            self.add_error("areas", "Tick at least one.")
