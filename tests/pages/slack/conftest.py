from tests.support.slack import slack

__all__ = ["slack"]
