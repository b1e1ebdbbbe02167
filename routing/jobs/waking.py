"""A wake-up tells a queue's workers to look for jobs. Losing one only delays them."""

from queue import SimpleQueue

# A serving process sends these on from a thread of its own, so no request waits for the broker.
# Other commands only write rows, which the sweep finds.
outbox: SimpleQueue[str] | None = None


def wake(queue: str) -> None:
    if outbox is not None:
        outbox.put(queue)
