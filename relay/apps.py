from django.apps import AppConfig


class RelayConfig(AppConfig):
    name = "relay"

    def ready(self) -> None:
        from relay import buttons, tasks
        from routing.approvals import recovery
        from routing.conversations import delays
        from routing.conversations.buttons import HANDLERS
        from routing.handlers.actions import controls, running
        from routing.jobs import effects, job_failed, kinds
        from routing.pipeline import failures

        kinds.KINDS.update(tasks.KINDS)
        HANDLERS.update(buttons.HANDLERS)
        kinds.job_delayed.connect(delays.notify_author)
        effects.outcome_resolved.connect(controls.release)
        effects.outcome_resolved.connect(recovery.resume_resolved)
        job_failed.connect(running.end_with_its_job)
        job_failed.connect(failures.report)
