"""Every benchmark that needs no outside data, or those named: make bench ARGS=pipeline."""

import subprocess
import sys

NAMES = (
    "pipeline",
    "interfaces",
    "console",
    "answer",
    "code_search",
    "never_acts",
    "sample_tracker",
)

failed = []
for name in sys.argv[1:] or NAMES:
    print(f"\n== {name}", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
        failed.append(name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
