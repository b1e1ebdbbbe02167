from importlib import import_module

from django.apps import AppConfig


class RelayConfig(AppConfig):
    name = "relay"

    def ready(self) -> None:
        from relay import tasks
        from routing.approvals import recovery
        from routing.conversations import delays
        from routing.jobs import effects, kinds

        kinds.KINDS.update(tasks.KINDS)
        kinds.job_delayed.connect(delays.tell_author)
        effects.outcome_resolved.connect(recovery.finish_settled)
        import_module("routing.pipeline.dispatch")
