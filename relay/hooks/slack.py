"""Slack's Events API, and its clicks on buttons."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from integrations.slack import events
from relay.hooks import refuse
from routing.pipeline.slack import intake

PROMPT_TRIES = ("", "0", "1", "2", "3")  # Any further try comes an hour or more after the message.


def receive(request: HttpRequest, slug: str) -> HttpResponse:
    app = intake.app_for(slug)
    if app is None:
        return refuse(404, "No workspace of this name is connected to Slack.")
    if not events.is_signed(
        request.body,
        secret=app.signing_secret,
        timestamp=request.META.get("HTTP_X_SLACK_REQUEST_TIMESTAMP", ""),
        signature=request.META.get("HTTP_X_SLACK_SIGNATURE", ""),
    ):
        return refuse(401, "The signature is wrong, or more than five minutes old.")
    late = request.META.get("HTTP_X_SLACK_RETRY_NUM", "") not in PROMPT_TRIES
    try:
        challenge = intake.accept(app, events.payload_of(request.body), late=late)
    except events.Malformed as error:
        return refuse(400, str(error))
    return HttpResponse() if challenge is None else JsonResponse({"challenge": challenge})
