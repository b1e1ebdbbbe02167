"""What a question is about, as far as patterns can tell. Anything else is about the code."""

import re

from integrations.tracker import TICKET_KEY
from routing.handlers.context import HandlerContext
from routing.understand.types import QuestionKind

RUN = r"(?:runs?|builds?|checks?|uploads?|ships?|releases?|deploys?|deployments?|tests)"
PATTERNS = (  # First match wins.
    (
        QuestionKind.CODE,
        r"\b(?:where(?:'s| is| are| do| does)|how (?:does|do|is|are)(?! (?:things|it)\b)"
        r"|which (?:files?|functions?|class|module)(?! (?:\w+ )?changed)|what happens"
        r"|(?:any|the|what) code (?:that|for|which)|(?:have|any|there) tests? for)\b"
        r"(?!.*\b(?:my plan|going|doing)\b)",
    ),
    (
        QuestionKind.APPROVALS,
        r"\b(?:wait\w*|pending|await\w*|needs?|open|outstanding|any|my)\b.*"
        r"\b(?:approv\w+|sign-?off)\b|\bapprovals? (?:queue|\w* ?(?:pending|waiting|open))"
        r"|\b(?:what(?:'s| is)|anything) (?:still )?(?:waiting|pending|in the queue)\b"
        r"|\bto approve\b|\bplan\b.*\bapproved\b",
    ),
    (
        QuestionKind.CI,
        r"\b(?:ci|(?<!does the )pipeline|github actions)\b.*"
        r"\b(?:red|green|fail\w*|pass\w*|status|broken)",
    ),
    (QuestionKind.CI, r"\b(?:red|green|fail\w*|status of|broke\w*)\b.*\bci\b"),
    (QuestionKind.HISTORY, r"\bwhat(?:'s| has)? changed\b(?!.*(?:\bprs?\b|\bpull|#\d))"),
    (QuestionKind.WORKSPACE, r"\b(?:what|which|list(?: the| your| our)?) (?:repos|repositories)\b"),
    (QuestionKind.PULLS, r"\b(?:prs?|pull requests?)\b|/pull/\d|(?<![\w&])#\d{1,5}\b"),
    (
        QuestionKind.WORKSPACE,
        r"\b(?:what|which|list(?: the| our)?) (?:branches|tags)\b"
        r"|\bwhat(?:'s| is| was) (?:the|our) (?:latest|last|newest) (?:release|tag)\W*$",
    ),
    (
        QuestionKind.RUNS,
        rf"\b(?:recent|latest|last|failed) {RUN}\b|\bwhat (?:ran|has run)\b"
        rf"|\b(?:did|has|have|is|are|was)\b.*\b{RUN}\b.*\b(?:pass\w*|fail\w*|succe\w+"
        r"|finish\w*|done|green|red|running|go(?:ne)? (?:out|through))\b"
        rf"|\b(?:what(?:'s| is)|anything) (?:still )?running\b|\b(?:status of the|last) {RUN}\b"
        rf"|\b{RUN} status\b|\b(?:when|who) .*\b(?:ship|releas|deploy)\w*",
    ),
    (
        QuestionKind.HISTORY,
        r"\bwhat(?:'s| has| have)? (?:\S+ ){0,2}(?:changed|landed|merged|shipped|committed)\b"
        r"|\bwhat(?:'s| is) new\b|\bwhat (?:did|has|have) .*\b(?:change|commit|merge|ship|push)"
        r"|\b(?:recent|latest|last|new|any|today's|yesterday's)\b.*\b(?:commits?|changes)\b"
        r"|\b(?:who|when)\b.*\b(?:changed?|touched|edited|modified|wrote|committed)\b"
        r"|\b(?:commits|changes) (?:today|yesterday|since|this|from|in|to|by)\b|\bchangelog for\b"
        r"|\b(?:anything|something) (?:changed?|new)\b|\bhistory of\b"
        r"|\bwhat(?:'s| is) (?:on|in) (?:the )?(?:\S+ branch|branch|commit|tag)\b"
        r"|\bwhat happened (?:today|yesterday|this|last|since|on)\b",
    ),
    (
        QuestionKind.WORKSPACE,
        r"\bworkspace(?:'s)? status\b|\bstatus of (?:the|this|our) workspace\b|\bhow are things\b"
        r"|^\W*(?:relay\W+)?(?:what(?:'s| is) (?:the|our) )?status\W*$"
        r"|\bwhat(?:'s| is) going on\W*$",
    ),
)
ABOUT_IT = re.compile(
    r"\b(?:(?:the|this|that) (?:ticket|issue)|its \w+|(?:it|that)(?: \w+){0,2}\W*$)"
)
TICKET_STATE = re.compile(
    r"\b(?:status|state|ticket|issue|assign\w*|owns?|due|done|closed|open|priority|working on)\b",
    re.IGNORECASE,
)
MAX_CHARACTERS = 300


def is_about_it(question: str) -> bool:
    """Whether the question is about the thread's ticket."""
    return bool(ABOUT_IT.search(question[:MAX_CHARACTERS]))


def surely_tickets(question: str) -> list[str]:
    """Ids in a question about a ticket's state. Elsewhere, "UTF-8" looks like one too."""
    return TICKET_KEY.findall(question)[:3] if TICKET_STATE.search(question) else []


def kind_of(context: HandlerContext) -> QuestionKind:
    return context.request.question_kind or of(context.text)


def of(question: str) -> QuestionKind:
    text = " ".join(question.lower().replace("’", "'").split())[:MAX_CHARACTERS]
    text = re.sub(r"\b(what|where)s\b", r"\1's", text)
    return next(
        (topic for topic, pattern in PATTERNS if re.search(pattern, text)), QuestionKind.CODE
    )
