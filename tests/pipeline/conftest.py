import pytest

from routing.handlers import plan


@pytest.fixture
def repos(workspace):
    def add(*names, **fields):
        return [workspace.repos.create(name=name, url=f"/{name}", **fields) for name in names]

    return add


@pytest.fixture
def planned(monkeypatch):
    """What reached the planner, as (repo, request)."""
    cases = []
    monkeypatch.setattr(
        plan, "draft", lambda context: cases.append((context.repo.name, context.text))
    )
    return cases
