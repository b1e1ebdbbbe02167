"""What the trackers' webhooks share: verify, queue, acknowledge."""

from django.http import HttpRequest, HttpResponse

from integrations.tracker import is_signed
from relay.hooks import refuse
from routing.pipeline import tickets
from routing.services import registry
from routing.services.trackers.comments import SECRET
from routing.trackers import Config


def receive(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """Never answers 401 or 410, since either makes ClickUp suspend the webhook at once."""
    service = registry.remote_trackers().get(name)
    connection = tickets.listening(slug, name)
    if service is None or connection is None:
        return refuse(404, "No workspace of this name takes requests from these comments.")
    signature = request.headers.get(service.signature_header, "")
    if not is_signed(request.body, signature=signature, secret=connection.secrets[SECRET]):
        return refuse(403, "The signature is wrong.")
    try:
        events = service.comment_events(request.body, Config.of(connection).account)
    except ValueError:
        return refuse(400, "The body is malformed, or its timestamp is out of range.")
    for event in events:
        tickets.accept(connection, event)
    return HttpResponse()
