import subprocess


def has_ended(pid):
    """A zombie has ended too: in a container, nobody may ever collect it."""
    status = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True)
    return status.stdout.strip()[:1] in (b"", b"Z")
