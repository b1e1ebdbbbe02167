"""The web app. Hooks and the health check skip the middleware, which is all for browsers."""

from collections.abc import Callable, Iterable
from typing import Any

from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler


class BareHandler(WSGIHandler):
    def load_middleware(self, is_async: bool = False) -> None:
        self._view_middleware: list[Any] = []
        self._template_response_middleware: list[Any] = []
        self._exception_middleware: list[Any] = []
        self._middleware_chain = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]


pages, bare = WSGIHandler(), BareHandler()


def application(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
    for_machines = environ["PATH_INFO"].startswith(("/hooks/", "/healthz", "/metrics"))
    return (bare if for_machines else pages)(environ, start_response)
