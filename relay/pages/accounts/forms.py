from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.utils.text import slugify

from routing.models import User, Workspace

PASSWORD_HELP = "At least 8 characters, and neither a common one nor close to the username."


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match.",
    }

    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        alike = list(User.objects.filter(username__iexact=typed).values_list("username", flat=True))
        return alike[0] if len(alike) == 1 else typed


def reword_passwords(new: forms.Field, again: forms.Field) -> None:
    new.help_text = PASSWORD_HELP
    again.label, again.help_text = f"{new.label} again", ""


class AccountForm(UserCreationForm):
    name = forms.CharField(label="Your name", max_length=150, required=False)
    field_order = ["name", "username"]

    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].widget.attrs |= {"autofocus": False, "autocomplete": "username"}
        reword_passwords(self.fields["password1"], self.fields["password2"])

    def new_user(self) -> User:
        """Not saved yet: the link that allows it has to be spent first."""
        self.instance.first_name = self.cleaned_data["name"]
        return self.save(commit=False)


class SetupForm(AccountForm):
    sample = forms.BooleanField(
        label="Add the sample workspace",
        help_text="Made-up repos, saved actions and tickets, to try Relay with no account.",
        initial=True,
        required=False,
    )


class WorkspaceForm(forms.ModelForm):
    slug = forms.CharField(
        label="Short name",
        help_text="Used in addresses and commands, and cannot be changed. Empty: from the name.",
        max_length=50,
        required=False,
        error_messages={"unique": "Another workspace has this short name."},
    )

    class Meta:
        model = Workspace
        fields = ["name", "slug"]

    def clean_slug(self) -> str:
        slug = slugify(self.cleaned_data["slug"] or self.cleaned_data.get("name", ""))[:50]
        if not slug:
            raise forms.ValidationError("Give a short name with letters from a to z, or digits.")
        if slug == "sample":
            raise forms.ValidationError("This short name is kept for the sample workspace.")
        return slug
