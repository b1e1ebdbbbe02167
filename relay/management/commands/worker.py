import signal
from typing import Any

from relay import workers
from relay.management.base import RelayCommand
from routing.jobs import runner


class Command(RelayCommand):
    help = "Work on jobs, beside any number of other workers and servers."

    def handle(self, **options: Any) -> None:
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *unused: runner.stopping.set())
        workers.start()
        self.stdout.write("Relay's worker is ready.")
        self.stdout.flush()
        runner.stopping.wait()
        workers.stop_and_exit()
