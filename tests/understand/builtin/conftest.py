import pytest
from django.conf import settings

from routing.understand.builtin import load


@pytest.fixture(scope="session")
def classifier():
    return load(settings.MODEL_CACHE)
