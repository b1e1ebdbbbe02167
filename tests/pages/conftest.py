import pytest
from django.test import Client

from routing.models import User, Workspace
from routing.services.sample import add_sample


@pytest.fixture
def as_person(db):
    def sign_in(person):
        client = Client()
        client.force_login(person.user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def root(workspace):
    """A superuser who was given no role."""
    user = User.objects.create_superuser("root", password="correct horse")
    return workspace.people.create(name="Root", user=user)


@pytest.fixture
def stranger(db):
    """Holds every role, in another workspace."""
    return Workspace.objects.create(slug="other", name="Other").people.create(
        name="Sam",
        user=User.objects.create_user("sam"),
        is_admin=True,
        is_approver=True,
        is_support=True,
    )


@pytest.fixture
def ask_to_delete(workspace, chat):
    """Ask for a sample ticket to be deleted, and return the approval that this waits for."""
    add_sample(workspace)

    def ask(ticket="ENG-3", **fields):
        operations = [{"kind": "delete_ticket", "tickets": {"keys": ticket.split(" and ")}}]
        understood = {"intent": "pm_action", "operations": operations}
        return chat.say(f"delete {ticket}", understood=understood, **fields).approvals.get()

    return ask
