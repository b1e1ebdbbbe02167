"""A year of a very busy workspace. A seed goes through the real router, and SQL multiplies it."""

import random
from dataclasses import asdict
from datetime import timedelta
from decimal import Decimal

from django.db import connection, models, transaction
from django.utils import timezone

from routing import router
from routing.models import Approval, Decision, Effect, Message, ModelCall, Thread, Workspace
from routing.router import Facts, Intent, Outcome

SEED_ROWS = 10_000
SPAN_HOURS = 300 * 24
TICKETS = 20_000
THREAD_LENGTH = 4
RARE = 5  # The oldest decisions have values that no other has: the worst case for a scan.

PHRASES = {
    Intent.IGNORE: ["can you look at the {thing} {trouble}", "we should fix the {thing} some day"],
    Intent.CHIT_CHAT: ["thanks", "good morning", "great, the {thing} works again"],
    Intent.QUESTION: ["why is the {thing} {trouble}?", "what changed in the {thing} today?"],
    Intent.PM_ACTION: ["close {ticket}", "assign {ticket} to me", "file a bug: {thing} {trouble}"],
    Intent.CODE_TASK: ["fix the {trouble} {thing}", "add a test for the {thing}"],
    Intent.RUN_ACTION: ["run {action}", "please {action} the {thing}"],
}
INTENT_WEIGHTS = [25, 10, 28, 22, 7, 8]
THINGS = "login checkout search invoice webhook cache export upload billing gateway".split()  # noqa: SIM905
TROUBLES = ["slow", "failing", "flaky", "broken", "timing out"]
ACTIONS = ["build", "check", "upload", "ship", "release"]


@transaction.atomic
def build(count: int) -> Workspace:
    workspace = Workspace.objects.create(slug="busy", name="Busy")
    seed_rows = min(SEED_ROWS, count)
    copies = count // seed_rows
    hours = SPAN_HOURS // copies
    _seed(workspace, seed_rows, hours)
    for copy in range(1, copies):
        for model in (Thread, Message, Decision, Approval, Effect, ModelCall):
            _copy(model, seed_rows, shift=copy * seed_rows, hours=copy * hours)
    _mark_rare(workspace)
    if connection.vendor == "postgresql":  # As autovacuum would have by now.
        connection.cursor().execute("ANALYZE")
    return workspace


def _seed(workspace: Workspace, count: int, hours: int) -> None:
    chance = random.Random(1)
    people = [workspace.people.create(name=f"Person {n:02}") for n in range(40)]
    channels = [
        workspace.channels.create(source="slack", external_id=f"C{n:08}", name=f"#team-{n}")
        for n in range(12)
    ]
    start = timezone.now() - timedelta(hours=SPAN_HOURS)
    rows: dict[type[models.Model], list[models.Model]] = {}
    for pk in range(1, count + 1):
        at = start + timedelta(hours=hours * pk / (count + 1))
        author = chance.choice(people)
        if pk % THREAD_LENGTH == 1:
            channel = chance.choice(channels)
            thread = workspace.threads.create(pk=pk, channel=channel, external_id=str(pk))
        facts = _facts(chance)
        verdict = router.decide(facts, workspace.threshold)
        ticket = f"ENG-{pk}" if facts.intent is Intent.PM_ACTION else ""
        action = chance.choice(ACTIONS) if facts.action_matched else ""
        text = chance.choice(PHRASES[facts.intent]).format(
            thing=chance.choice(THINGS),
            trouble=chance.choice(TROUBLES),
            ticket=ticket,
            action=action or "deploy",
        )
        model = chance.choices(["claude-haiku-4-5", "built-in"], [4, 1])[0]
        shared = {"pk": pk, "workspace": workspace}
        made: list[models.Model] = [
            Message(
                **shared,
                thread=thread,
                external_id=str(pk),
                author=author,
                sent_at=at,
                text=text,
                private=chance.random() < 0.1,
                handled=True,
                understanding={
                    "model": model,
                    "requests": [{"intent": facts.intent, "confidence": facts.confidence}],
                    "not_done": [],
                },
                matches=[{}],
            ),
            Decision(
                **shared,
                message_id=pk,
                author=author,
                channel=thread.channel,
                created_at=at,
                model=model,
                ticket=ticket,
                action=action,
                threshold=workspace.threshold,
                **asdict(facts),
                **asdict(verdict) | {"guard": verdict.guard or ""},
            ),
        ]
        shared["created_at"] = at
        if model != "built-in":
            usage = {"input_tokens": 900, "output_tokens": 60, "cost": Decimal("0.0012")}
            made.append(ModelCall(**shared, message_id=pk, model=model, **usage))
        if verdict.outcome is Outcome.ACT:
            made.append(Effect(**shared, decision_id=pk, name="0", ticket=ticket, state="done"))
        if verdict.outcome is Outcome.APPROVAL:
            approver = chance.choice(people[:4])
            made.append(
                Approval(
                    **shared,
                    decision_id=pk,
                    expires_at=at + timedelta(days=3),
                    title=text,
                    state="approved",
                    approved_by=approver,
                    decided_by=approver,
                    decided_at=at + timedelta(minutes=chance.expovariate(1 / 25)),
                )
            )
        for row in made:
            rows.setdefault(type(row), []).append(row)
    for table, batch in rows.items():
        table._base_manager.bulk_create(batch, batch_size=500)


def _facts(chance: random.Random) -> Facts:
    def sometimes(share: float) -> bool:
        return chance.random() < share

    intent = chance.choices(list(PHRASES), INTENT_WEIGHTS)[0]
    in_thread = intent is Intent.IGNORE or sometimes(0.4)
    writes = intent is Intent.PM_ACTION and sometimes(0.7)
    return Facts(
        intent=intent,
        confidence=chance.betavariate(5, 1.3),
        addressed=not in_thread or (intent is not Intent.IGNORE and sometimes(0.6)),
        in_thread=in_thread,
        others_spoke=in_thread and sometimes(0.5),
        clarifying_question=sometimes(0.03),
        needs_repo=intent is Intent.QUESTION and sometimes(0.5),
        repo_matched=intent in (Intent.QUESTION, Intent.CODE_TASK) and sometimes(0.9),
        action_matched=intent is Intent.RUN_ACTION and sometimes(0.9),
        action_needs_approval=intent is Intent.RUN_ACTION and sometimes(0.4),
        own_connection=sometimes(0.02),
        changes=chance.choices([1, 2, 3, 14], [80, 14, 5, 1])[0] if writes else 0,
        deletes=int(writes and sometimes(0.05)),
        outsider=sometimes(0.01),
        stated=sometimes(0.9),
    )


def _copy(model: type[models.Model], seed_rows: int, *, shift: int, hours: int) -> None:
    def value(field: models.Field) -> str:
        column = f'"{field.column}"'
        if field.column in ("id", "thread_id", "message_id", "decision_id"):
            return f"{column} + {shift}"
        if isinstance(field, models.DateTimeField):
            if connection.vendor == "sqlite":
                return f"datetime({column}, '+{hours} hours')"
            return f"{column} + interval '{hours} hours'"
        if field.column == "ticket":
            return f"CASE ticket WHEN '' THEN '' ELSE 'ENG-' || ((id + {shift}) % {TICKETS}) END"
        return f"id + {shift}" if field.column == "external_id" else column

    fields, table = model._meta.concrete_fields, model._meta.db_table
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(map(value, fields))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns})"
            f" SELECT {values} FROM {table} WHERE id <= {seed_rows} ORDER BY id"
        )


def _mark_rare(workspace: Workspace) -> None:
    person = workspace.people.create(name="Rare")
    channel = workspace.channels.create(source="slack", external_id="CRARE", name="#rare")
    Message.objects.filter(pk__lte=RARE).update(text="the zeppelin is late", private=False)
    Decision._base_manager.filter(pk__lte=RARE).update(
        author=person,
        channel=channel,
        model="rare",
        action="rare",
        ticket="OLD-1",
        confidence=0.001,
    )
    first = workspace.approvals.order_by("pk").values_list("pk", flat=True)[:RARE]
    Approval.objects.filter(pk__in=list(first)).update(approved_by=person, decided_by=person)
