from importlib import import_module

from django.apps import AppConfig


class RelayConfig(AppConfig):
    name = "relay"

    def ready(self) -> None:
        import_module("routing.pipeline.dispatch")
