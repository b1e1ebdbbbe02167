from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from relay.hooks import clickup, linear, slack

# A signature, not a session, vouches for these.
urlpatterns = [
    path(
        f"hooks/<slug:slug>/{name}",
        login_not_required(csrf_exempt(require_POST(hook.receive))),
        name=f"{name}-hook",
    )
    for name, hook in {"slack": slack, "linear": linear, "clickup": clickup}.items()
]
