"""Things to try, each of which shows something different."""

from routing import clients
from routing.models import Service, Workspace

SAMPLE = {
    "Ask about code": "What changed in api this week?",
    "Ask about tickets": "Which bugs in this sprint are still open?",
    "Several things at once": "Assign ENG-7 to me, make it high priority, and run check on web",
    "Needs an approver": "delete ENG-3",
    "Plan a change": "Add rate limiting to the api",
    "All that Relay does": "help",
}
OWN = {
    "Ask about code": "What changed this week?",
    "Ask about tickets": "List my open tickets",
    "Several things at once": "List the urgent tickets, and tell me what is waiting for approval",
    "All that Relay does": "help",
}


def of(workspace: Workspace) -> dict[str, str]:
    """Outside the sample they only read, since Try acts for real."""
    return SAMPLE if clients.find(workspace, Service.SAMPLE) else OWN
