"""The link that Relay sends for "login". Only the button spends it, so a preview does not."""

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from routing.models import Source
from routing.services.slack import people as slack_people
from routing.workspaces import onetime


@login_not_required
@never_cache
def follow(request: HttpRequest, token: str) -> HttpResponse:
    try:
        link = onetime.find(onetime.Purpose.LOGIN, token)
        person = slack_people.holder_of(link)
        user = request.user if request.user.is_authenticated else None
        if request.method != "POST":
            ties = user is not None and user != person.user
            identity = person.identities.filter(source=Source.SLACK).last()
            context = {"holder": person, "identity": identity, "ties": ties}
            return render(request, "slack/signin.html", context)
        if user is None:
            backend = "django.contrib.auth.backends.ModelBackend"
            auth.login(request, slack_people.sign_in(link), backend)
        elif user == person.user:
            onetime.spend(link)
        elif "tie" in request.POST:
            slack_people.tie(link, user)
            messages.success(request, f"This account is now tied to {person} in Slack.")
        else:  # They signed in elsewhere after opening the page, and must see what would happen.
            return redirect(request.path)
    except onetime.Spent:
        problem = "This link has been used, or has expired. Send Relay “login” for a new one."
        return render(request, "slack/signin.html", {"problem": problem}, status=410)
    except slack_people.Declined as declined:
        return render(request, "slack/signin.html", {"problem": declined}, status=403)
    return redirect(f"/w/{person.workspace.slug}/")
