"""The web app. Hooks and the health check skip the middleware, which is all for browsers."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.db import connection


class BareHandler(WSGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware: list[Any] = []
        self._template_response_middleware: list[Any] = []
        self._exception_middleware: list[Any] = []
        self._middleware_chain = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]

    def __call__(self, environ: Any, start_response: Callable[..., Any]) -> Any:
        # Of all that Django's request signals do, only this is needed here.
        connection.close_if_unusable_or_obsolete()
        response: Any = self.get_response(WSGIRequest(environ))
        start_response(f"{response.status_code} {response.reason_phrase}", [*response.items()])
        return [response.content]


import_module(settings.ROOT_URLCONF)  # Now, rather than during the first request.
pages, bare = WSGIHandler(), BareHandler()


def application(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
    for_machines = environ["PATH_INFO"].startswith(("/hooks/", "/healthz", "/metrics"))
    return (bare if for_machines else pages)(environ, start_response)
