from tests.support.trackers import fake, tracker

__all__ = ["fake", "tracker"]
