import os

import pytest


def need(found, what):
    """Skip a test that needs a program which is missing here. In CI, fail it."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what}.")
    return found
