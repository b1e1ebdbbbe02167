import re

from django.conf import settings
from django.http import HttpRequest, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware


class BrowserCommonMiddleware(CommonMiddleware):
    """Checks the host name only for pages. Probes and tunnels call by any name or address."""

    def process_request(self, request: HttpRequest) -> HttpResponsePermanentRedirect | None:
        if re.match(settings.MACHINE_PATHS, request.path.lstrip("/")):
            return None
        return super().process_request(request)
