import pytest

from integrations.git import Mirror, Remote
from tests.support.repos import Origin


@pytest.fixture
def origin(tmp_path):
    return Origin(tmp_path / "hosted" / "api.git")


@pytest.fixture
def mirror(tmp_path, origin):
    return Mirror(tmp_path / "mirror", Remote(str(origin.path)))


@pytest.fixture
def snapshot_of(origin, mirror):
    def commit_and_fetch(files, **options):
        commit = origin.commit(files, **options)
        mirror.refresh()
        return mirror.at(commit)

    return commit_and_fetch
