from typing import Any

from django import forms

from relay.pages import choices
from relay.pages.actions.fields import CommandField, ListField, SecretArea, show_errors
from relay.pages.merging import CONFLICT, MergingForm
from routing.models import Person
from routing.models.actions import SIGNING_SECRET, WEBHOOK_URL, SavedAction
from routing.workspaces.actions import save_action

Runner = SavedAction.Runner

RUNNER_FIELDS: dict[str, tuple[str, ...]] = {
    Runner.COMMAND: ("command", "repo", "other_repos", "directory", "forget"),
    Runner.GITHUB: ("workflow", "repo", "other_repos"),
    Runner.WEBHOOK: ("webhook_url", "signing_secret", "allow_private"),
}
SHARED_FIELDS = ("name", "aliases", "kind", "timeout", "needs_approval", "people", "channels")
WEBHOOK_SECRETS = {"webhook_url": WEBHOOK_URL, "signing_secret": SIGNING_SECRET}
KEPT = "Stored. Leave it empty to keep it."


class ParameterForm(forms.Form):
    name = forms.CharField(required=False)
    choices = ListField(required=False)
    pattern = forms.CharField(required=False, max_length=200, label="Or a pattern")
    default = forms.CharField(required=False)


class VariableForm(forms.Form):
    name = forms.CharField(label="Variable")
    value = forms.CharField(widget=SecretArea({"rows": 1, "spellcheck": "false"}))


ParameterForms = forms.formset_factory(ParameterForm, extra=2, max_num=100)
VariableForms = forms.formset_factory(VariableForm, extra=2, max_num=100)


def _secret_box(label: str, help_text: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


class ActionForm(MergingForm, forms.ModelForm):
    aliases = ListField(required=False, help_text="Other names for it, parted by commas.")
    command = CommandField(
        max_length=10_000,
        help_text="A program and its arguments. Write {name} where a parameter goes. Whoever asks"
        " for the action may see this, so put keys under secrets.",
    )
    webhook_url = _secret_box("Address", "Relay sends one POST to it for each run.")
    signing_secret = _secret_box(
        "Signing secret", "16 characters or more. The receiver needs the same one."
    )
    forget = forms.MultipleChoiceField(
        label="Remove stored secrets", required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = SavedAction
        fields = [
            *SHARED_FIELDS,
            *("command", "repo", "other_repos", "directory", "workflow", "allow_private"),
        ]
        labels = {
            "needs_approval": "Needs approval",
            "people": "Who can ask for it",
            "channels": "Where",
            "other_repos": "Can also run on",
        }
        help_texts = {
            "name": "People say “run” and this name.",
            "people": "With nobody ticked, every full member can.",
            "channels": "With none ticked, anywhere. These are the channels that Relay knows.",
            "repo": "Used when the request names no other.",
            "directory": "With no repo, it runs in this folder on Relay's host, or an empty one.",
            "workflow": "Such as deploy.yml. Parameters go to it as inputs.",
        }
        widgets = {
            "people": forms.CheckboxSelectMultiple,
            "channels": forms.CheckboxSelectMultiple,
            "other_repos": forms.CheckboxSelectMultiple,
            "needs_approval": forms.NullBooleanSelect,
        }

    def __init__(self, data: Any, *, instance: SavedAction, superuser: bool) -> None:
        super().__init__(data, instance=instance)
        self.superuser, self.stored_parameters = superuser, _filled(instance.parameters)
        self.parameter_forms = ParameterForms(data, initial=instance.parameters, prefix="parameter")
        self.variable_forms = VariableForms(data, prefix="variable")
        self._offer_choices()
        shown = {*SHARED_FIELDS, *RUNNER_FIELDS[instance.runner]}
        shown -= set() if superuser else {"allow_private"}
        shown -= set() if instance.secrets else {"forget"}
        self.fields = {name: field for name, field in self.fields.items() if name in shown}

    @property
    def runner_fields(self) -> list[forms.BoundField]:
        names = RUNNER_FIELDS[self.instance.runner]
        return [self[name] for name in names if name in self.fields and name != "forget"]

    @property
    def has_variables(self) -> bool:
        return self.instance.runner == Runner.COMMAND

    def stored_values(self) -> dict[str, Any]:
        return super().stored_values() | {"parameters": self.stored_parameters}

    def store(self, *, actor: Person) -> bool:
        """Save the action, or put what is wrong on the form."""
        variables_valid = not self.has_variables or self.variable_forms.is_valid()
        parameters = self._parameters() if self.parameter_forms.is_valid() else None
        if not (self.is_valid() and parameters is not None and variables_valid):
            return False
        action, given = self.instance, self.cleaned_data
        action.parameters, action.secrets = parameters, self._secrets()
        try:
            save_action(
                action,
                actor=actor,
                superuser=self.superuser,
                people=list(given["people"]),
                channels=list(given["channels"]),
                other_repos=list(given.get("other_repos", ())),
            )
        except forms.ValidationError as error:
            show_errors(self, error)
        return not self.errors

    def _offer_choices(self) -> None:
        workspace, fields = self.instance.workspace, dict[str, Any](self.fields)
        choices.offer_people(fields["people"], workspace, self.initial.get("people", ()))
        fields["channels"].queryset = choices.channels(workspace, self.initial.get("channels", ()))
        fields["repo"].queryset = fields["other_repos"].queryset = workspace.repos.order_by("name")
        fields["repo"].empty_label = "None"
        fields["forget"].choices = [(name, name) for name in self.instance.secrets]
        fields["needs_approval"].widget.choices = [
            ("unknown", "For an upload, ship or release"),
            ("true", "Always"),
            ("false", "No"),
        ]
        for name, secret in WEBHOOK_SECRETS.items():
            if secret in self.instance.secrets:
                fields[name].help_text = KEPT

    def _parameters(self) -> list[dict[str, Any]]:
        """The rows are merged as one setting."""
        posted = _filled(self.parameter_forms.cleaned_data)
        if self.is_untouched("parameters", posted):
            self.parameter_forms = ParameterForms(
                initial=self.stored_parameters, prefix="parameter"
            )
            return self.stored_parameters
        if self.is_conflict("parameters", posted):
            self.add_error(None, f"Parameters: {CONFLICT}")
        return posted

    def _secrets(self) -> dict[str, str]:
        given = self.cleaned_data
        secrets = {
            name: value
            for name, value in self.instance.secrets.items()
            if name not in given.get("forget", ())
        }
        secrets |= {
            name: given[field] for field, name in WEBHOOK_SECRETS.items() if given.get(field)
        }
        for row in filter(None, self.variable_forms.cleaned_data if self.has_variables else ()):
            secrets[row["name"]] = row["value"].replace("\r\n", "\n")  # Browsers send CRLF.
        return secrets


def _filled(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    filled = ({name: value for name, value in row.items() if value} for row in rows)
    return [{"name": "", **row} for row in filled if row]
