from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RoutingConfig(AppConfig):
    name = "routing"

    def ready(self) -> None:
        from routing.reports import search

        post_migrate.connect(search.restore_triggers, sender=self)
