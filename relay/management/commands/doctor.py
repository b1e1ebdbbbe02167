from typing import Any

from django.core.management import CommandError

from relay.management.base import RelayCommand
from relay.ops import doctor


class Command(RelayCommand):
    help = "Check the database, broker, model, sandbox and connections, and say how to mend each."

    def handle(self, **options: Any) -> None:
        broken = False
        for finding in doctor.examine():
            if not finding.problem:
                self.stdout.write(f"ok    {finding.subject}")
                continue
            label = "FAIL" if finding.essential else "warn"
            self.stdout.write(f"{label}  {finding.subject}: {finding.problem}")
            broken |= finding.essential
        if broken:
            raise CommandError("Something needs mending.")
