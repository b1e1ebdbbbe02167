import logging
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from relay.hooks import refuse, slack, tickets

logger = logging.getLogger(__name__)


# A hook is authenticated by its signature, and has no session.
@login_not_required
@csrf_exempt
@require_POST
def hook(request: HttpRequest, receive: Callable[..., HttpResponse], **parts: str) -> HttpResponse:
    length = request.META.get("CONTENT_LENGTH") or "0"
    if int(length) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
        return refuse(413, "A body can be 1 MB at most.")
    try:
        return receive(request, **parts)
    except (OperationalError, InterfaceError, OSError) as error:
        # The database is locked, full or away, or the host is short of something. The sender
        # tries again after a 503, and an event that arrives twice is handled once.
        logger.warning("hook.not_stored: %s", error)
        return refuse(503, "Relay cannot store this now. Send it again.")


urlpatterns = [
    path("hooks/<slug:slug>/slack", hook, {"receive": slack.receive}, name="slack-hook"),
    path("hooks/<slug:slug>/<slug:name>", hook, {"receive": tickets.receive}),
]
