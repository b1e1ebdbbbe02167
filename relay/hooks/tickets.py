"""What the trackers' webhooks share: verify, queue, acknowledge."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from integrations.tracker import Account, CommentEvent, is_signed
from routing.pipeline import tickets
from routing.trackers import Config
from routing.workspaces.trackers.comments import SECRET


def receive(
    request: HttpRequest,
    slug: str,
    *,
    service: str,
    signature_header: str,
    read: Callable[[bytes, Account], list[CommentEvent]],
) -> HttpResponse:
    """Never answers 401 or 410, since either makes ClickUp suspend the webhook at once."""
    connection = tickets.listening(slug, service)
    if connection is None:
        return _refuse(404, "No workspace of this name takes requests from these comments.")
    signature = request.headers.get(signature_header, "")
    if not is_signed(request.body, signature=signature, secret=connection.secrets[SECRET]):
        return _refuse(403, "The signature is wrong.")
    try:
        events = read(request.body, Config.of(connection).account)
    except ValueError:
        return _refuse(400, "The body is malformed, or its timestamp is more than a minute off.")
    for event in events:
        tickets.accept(connection, event)
    return HttpResponse()


def _refuse(status: int, why: str) -> HttpResponse:
    return HttpResponse(why, status=status, content_type="text/plain")
