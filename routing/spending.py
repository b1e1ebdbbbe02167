"""What the models cost, against each workspace's daily cap. A day ends at midnight UTC."""

from decimal import Decimal

from django.db.models import Sum
from django.utils import timezone

from integrations.claude import Usage
from routing.conversations.notices import notify_admins
from routing.models import Message, Workspace

WARN_AT = Decimal("0.8")


def spent_today(workspace: Workspace) -> Decimal:
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    calls = workspace.model_calls.filter(created_at__gte=midnight)
    return calls.aggregate(total=Sum("cost", default=Decimal(0)))["total"]


def cap_reached(workspace: Workspace) -> bool:
    return spent_today(workspace) >= workspace.daily_spend_cap


def record(workspace: Workspace, usage: Usage, *, purpose: str, message: Message | None) -> None:
    workspace.model_calls.create(
        message=message,
        purpose=purpose,
        model=usage.model,
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.output_tokens,
        cost=usage.cost,
    )
    spent, cap = spent_today(workspace), workspace.daily_spend_cap
    if spent >= cap:
        level, text = "reached", f"Relay has reached today's ${cap} cap for Claude."
        text += " It goes on with the built-in model until midnight UTC."
    elif spent >= cap * WARN_AT:
        level, text = "near", f"Relay has used ${spent:.2f} of today's ${cap} cap for Claude."
    else:
        return
    key = f"spend:{timezone.now():%F}:{cap}:{level}"
    notify_admins(workspace, text, key=key, path="settings/workflow/")
