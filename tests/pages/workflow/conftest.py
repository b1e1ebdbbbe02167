from tests.support.decisions import decide  # noqa: F401
