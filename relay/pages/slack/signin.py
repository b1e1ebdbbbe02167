"""The link that Relay sends for "login". Only a POST uses it up, so a link preview cannot."""

import secrets

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from routing.conversations.buttons import Refused
from routing.models import Source
from routing.services.slack import people as slack_people
from routing.workspaces import onetime

TIE_CODE = "slack-tie-code"


@login_not_required
@never_cache
def follow(request: HttpRequest, token: str) -> HttpResponse:
    try:
        link = onetime.find(onetime.Purpose.LOGIN, token)
        person = slack_people.holder_of(link)
        user = request.user if request.user.is_authenticated else None
        is_another = user is not None and user != person.user
        # A link can be passed on, so it ties only the browser session that showed its code.
        code = request.session.setdefault(TIE_CODE, secrets.token_hex(6)) if is_another else ""
        ties = is_another and constant_time_compare(request.GET.get("code", ""), code)
        if request.method != "POST" or (is_another and not ties):
            identity = person.identities.filter(source=Source.SLACK).last()
            context = {"holder": person, "identity": identity, "code": code, "ties": ties}
            status = 403 if request.method == "POST" else 200
            return render(request, "slack/signin.html", context, status=status)
        if user is None:
            backend = "django.contrib.auth.backends.ModelBackend"
            auth.login(request, slack_people.sign_in(link), backend)
        elif user == person.user:
            onetime.spend(link)
        else:
            slack_people.tie(link, user)
            del request.session[TIE_CODE]
            messages.success(request, f"This account is now tied to {person} in Slack.")
    except onetime.Spent:
        problem = "This link has been used, or has expired. Send Relay “login” for a new one."
        return render(request, "slack/signin.html", {"problem": problem}, status=410)
    except Refused as refusal:
        return render(request, "slack/signin.html", {"problem": refusal}, status=403)
    return redirect(f"/w/{person.workspace.slug}/")
