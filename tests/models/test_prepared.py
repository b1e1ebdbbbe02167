from datetime import UTC, datetime

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from routing.models import Notice
from routing.models.prepared import prepared

KEYS = ["a", "%s", "'; --", "é"]


def rows(key, since):
    return Notice.objects.select_related("workspace").filter(key=key, created_at__gte=since)


def columns(key, since):
    return rows(key, since).exclude(text=key).values_list("created_at", "dismissed")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(key=st.sampled_from(KEYS), day=st.integers(1, 6))
def test_a_prepared_query_gives_what_the_orm_gives(workspace, key, day):
    for number, name in enumerate(KEYS, 2):
        workspace.notices.update_or_create(
            key=name, defaults={"created_at": datetime(2027, 1, number, tzinfo=UTC)}
        )
    since = datetime(2027, 1, day, tzinfo=UTC)
    for build in (rows, columns):
        assert PREPARED[build](key, since) == list(build(key, since))


PREPARED = {build: prepared(build) for build in (rows, columns)}
