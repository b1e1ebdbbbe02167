from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier

from django.db import connection

from routing.conversations.buttons import Refused
from routing.models import Person
from routing.workspaces import members


def test_two_admins_who_remove_each_other_at_once_leave_one(transactional_db, chen, add_person):
    pair, together = (chen.pk, add_person("Fay", is_admin=True).pk), Barrier(2)

    def remove(ids):
        actor, person = (Person.objects.get(pk=pk) for pk in ids)
        together.wait()
        with suppress(Refused):
            members.remove(person, actor=actor)
        connection.close()

    for _ in range(10):
        Person.objects.update(is_admin=True, is_active=True)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(remove, [pair, pair[::-1]]))
        assert Person.objects.filter(is_admin=True, is_active=True).count() == 1
