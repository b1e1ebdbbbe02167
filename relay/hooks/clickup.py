from django.http import HttpRequest, HttpResponse

from integrations.clickup import webhooks
from relay.hooks import tickets


def receive(request: HttpRequest, slug: str) -> HttpResponse:
    return tickets.receive(
        request,
        slug,
        service="clickup",
        signature_header=webhooks.SIGNATURE_HEADER,
        read=lambda body, relay: webhooks.comment_events(body, relay=relay),
    )
