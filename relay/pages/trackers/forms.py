from typing import Any

from django import forms

from relay.pages.merging import MergingForm
from routing.services import registry
from routing.services.base import secret_field
from routing.services.trackers.connecting import CheckedAccount

RELAYS, MINE, THEIRS = "relays", "mine", "theirs"


class WebhookSecretForm(forms.Form):
    secret = secret_field("Signing secret", "It is shown on the webhook's page.")


class AreasForm(MergingForm, forms.Form):
    def __init__(self, *arguments: Any, checked: CheckedAccount, **options: Any) -> None:
        super().__init__(*arguments, **options)
        noun = registry.remote_trackers()[checked.service].area_noun
        self.fields["areas"] = forms.MultipleChoiceField(
            label=f"{noun.capitalize()}s that Relay may use",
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
