import threading

import pytest
from kombu import Connection

from relay.broker import Transport


def test_a_waiting_consumer_is_woken_by_a_message_and_misses_none():
    with Connection(transport=Transport) as theirs, Connection(transport=Transport) as ours:
        sending, receiving = theirs.SimpleQueue("test"), ours.SimpleQueue("test", no_ack=True)
        with pytest.raises(receiving.Empty):
            receiving.get(timeout=0.01)
        sender = threading.Timer(0.05, lambda: [sending.put(number) for number in range(200)])
        sender.start()

        # A consumer that was not woken would wait until the test is timed out.
        assert [receiving.get(timeout=3600).payload for _ in range(200)] == list(range(200))
        sender.join()
