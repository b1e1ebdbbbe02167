"""Decisions made by the real router from given facts, with no model and no handler."""

from dataclasses import asdict
from uuid import uuid4

import pytest
from django.utils import timezone

from routing import router
from routing.conversations import inbox
from routing.models import Decision
from routing.router import Facts, Intent
from routing.services import trying
from routing.understand.types import Understanding


def record(author, text="what changed?", *, thread=None, at=None, private=False, **given):
    """`given` holds facts, and any other columns of the decision."""
    given = {"confidence": 0.9, **given, "intent": Intent(given.get("intent", "question"))}
    facts = Facts(**{name: given[name] for name in given if name in Facts.__annotations__})
    workspace, at = author.workspace, at or timezone.now()
    verdict = router.decide(facts, workspace.threshold)
    request = {"intent": facts.intent, "confidence": facts.confidence}
    understanding = Understanding(model="test", requests=[request])
    message = inbox.store(
        thread or trying.new_thread(author),
        external_id=uuid4().hex,
        author=author,
        text=text,
        sent_at=at,
        private=private,
        handled=True,
        understanding=understanding.model_dump(mode="json"),
        matches=[{}],
    )
    columns = {"model": "test", **asdict(facts), **asdict(verdict), "guard": verdict.guard or ""}
    return Decision.objects.create(
        workspace=workspace,
        message=message,
        author=author,
        channel=message.thread.channel,
        created_at=at,
        threshold=workspace.threshold,
        **columns | given,
    )


@pytest.fixture
def decide(ana):
    return lambda *text, by=ana, **given: record(by, *text, **given)
