"""Where a member says who they are on GitHub."""

import re

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from relay.pages.access import PageRequest, requires
from relay.pages.merging import MergingForm
from relay.pages.shortcuts import posted

LOGIN = re.compile(r"(?:@|(?:https?://)?[\w.-]+\.\w+/)?([a-z\d][\w-]{0,38})/?", re.I | re.ASCII)


class GitHubLoginForm(MergingForm, forms.Form):
    login = forms.CharField(label="GitHub login", required=False, max_length=200)

    def clean_login(self) -> str:
        typed = self.cleaned_data["login"]
        if found := LOGIN.fullmatch(typed):
            return found[1]
        if typed:
            raise forms.ValidationError("Enter your login, or the address of your profile.")
        return ""


@requires()
def edit(request: PageRequest) -> HttpResponse:
    person = request.person
    form = GitHubLoginForm(posted(request), initial={"login": person.github_login})
    if form.is_valid():
        person.github_login = form.cleaned_data["login"]
        person.save(update_fields=["github_login"])
        messages.success(request, "Your GitHub login is saved.")
        return redirect("me", request.workspace.slug)
    return render(request, "settings/github_login.html", {"form": form})
