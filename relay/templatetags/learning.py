"""The parts of Learning that stand on the log's and Workflow's pages."""

from typing import Any

from django import template

from routing.models import Decision
from routing.understand.evaluation.scores import WRONG_ACTION_COST
from routing.understand.learning import advice, corrections, examples

register = template.Library()
register.filter(examples.why_not_teachable)


@register.inclusion_tag("learning/correct.html", takes_context=True)
def correct_this(context: template.Context, decision: Decision) -> dict[str, Any]:
    request = context["request"]
    return {
        "request": request,
        "decision": decision,
        "correction": getattr(decision, "correction", None),
        "may_review": corrections.may_review(request.person),
        "others": [each for each in corrections.LABELS.items() if each[0] != decision.intent],
    }


@register.inclusion_tag("learning/advice.html", takes_context=True)
def threshold_advice(context: template.Context) -> dict[str, Any]:
    workspace = context["request"].workspace
    return {
        "workspace": workspace,
        "advice": advice.advise(workspace),
        "enough": advice.ENOUGH,
        "enough_of_each": advice.ENOUGH_OF_EACH,
        "cost": WRONG_ACTION_COST,
    }
