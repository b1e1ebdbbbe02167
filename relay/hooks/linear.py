from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from integrations.linear import webhooks
from relay.hooks import tickets


def receive(request: HttpRequest, slug: str) -> HttpResponse:
    return tickets.receive(
        request,
        slug,
        service="linear",
        signature_header=webhooks.SIGNATURE_HEADER,
        read=lambda body, relay: webhooks.comment_events(body, relay=relay, now=timezone.now()),
    )
