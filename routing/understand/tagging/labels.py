"""What the model can say of a message. A change to these needs `make train`."""

from enum import StrEnum, auto

from routing.router import Intent


class Kind(StrEnum):
    """What one part of a message is."""

    BACKGROUND = auto()  # Talk beside a request: "we're over capacity", "leave ENG-3 as it is".
    CHANGE = auto()  # To tickets that exist, comments and deletes too.
    CREATE = auto()
    READ = auto()  # Show, list, count or search for tickets, whether ordered or asked.
    UNDO = auto()  # "undo that", "lol wrong one".
    RUN = auto()
    CODE_TASK = auto()
    QUESTION = auto()  # Any that is no read of tickets. It has a QuestionKind.
    CANNOT = auto()  # It has an Unsupported.
    FOLLOW_UP = auto()  # "yes, do it", "try again", "?": it means whatever came before.
    # A command that is not to be carried out.
    FORBIDDEN = auto()  # "don't close ENG-4", "never mind".
    REPORTED = auto()  # "Bo said 'close ENG-4'", "I'll close it myself".
    HYPOTHETICAL = auto()  # "we might close ENG-4", "was going to ship, but no".
    ASKED_ABOUT = auto()  # "should we close ENG-4?", "what if I shipped?"
    CHIT_CHAT = auto()
    ASIDE = auto()  # For someone else, or for nobody.
    FOREIGN = auto()  # Not in English.


class Unsupported(StrEnum):
    """What Relay is asked for and cannot do."""

    MERGE = auto()  # Merge, approve or close a pull request, or ask for its review.
    PAGE = auto()  # On-call, alerts and incidents.
    EMAIL = auto()  # Also a direct message, or a post somewhere else.
    CALENDAR = auto()
    REMINDER = auto()  # Also watching something, or doing it every day.
    TIME_TRACKING = auto()
    TRACKER_SETUP = auto()  # Projects, labels, cycles and subscribers.
    OPERATE = auto()  # Restart, roll back or scale, where no saved action does.
    OTHER = auto()


class Role(StrEnum):
    """What a word is for. The comments show, in brackets, which words carry the role."""

    NONE = auto()

    # Which tickets.
    TICKET = auto()  # [ENG-4], [14], [ENG-1 through ENG-5]
    DESCRIBED = auto()  # [the api docs one]
    REFERENCE = auto()  # [it], [the second one], [all of them], [the blocker]; ticket [this]
    EXCEPT = auto()  # except [the cert], but not [ENG-4]
    WITH_CHILDREN = auto()  # and [its subtasks]
    SAME = auto()  # [ditto] ENG-13, [what about] Bo, try [again]
    CORRECTION = auto()  # sorry, I [meant] Ana
    OLD = auto()  # A value that is not wanted: from [Bo] to Ana; staging, not [prod]

    # New values, of a change or a new ticket.
    STATUS = auto()  # to [In Review]
    CLOSE = auto()  # [close], is [fixed]
    REOPEN = auto()
    START = auto()  # I'm [starting on]
    REVIEW = auto()  # is [ready for review]
    SHELVE = auto()  # [park] it: to the backlog
    CANCEL = auto()  # [cancel], as [won't fix]
    ASSIGNEE = auto()  # to [Bo], [I'll] take, [my] name, [grabbing]
    ADD_ASSIGNEE = auto()  # add [Bo] as a second assignee
    UNASSIGN = auto()  # [unassign], take [Bo] off, to [nobody]
    PRIORITY = auto()
    RAISE_PRIORITY = auto()  # [escalate]
    LOWER_PRIORITY = auto()
    CLEAR_PRIORITY = auto()
    DUE = auto()  # by [next friday]
    POSTPONE = auto()  # push it back [two days]: counted from the due date that it has
    CLEAR_DUE = auto()
    ESTIMATE = auto()  # [3] points
    CLEAR_ESTIMATE = auto()
    CYCLE = auto()  # to [next sprint], to [the next one]
    CLEAR_CYCLE = auto()
    PROJECT = auto()
    CLEAR_PROJECT = auto()
    TEAM = auto()
    LABEL = auto()  # Also: file a [bug]
    REMOVE_LABEL = auto()
    PARENT = auto()  # under [ENG-5]
    CHILD = auto()  # make ENG-1 the parent of [ENG-2]
    CLEAR_PARENT = auto()
    BLOCKED_BY = auto()  # depends on [ENG-1]
    BLOCKS = auto()
    RELATED = auto()
    DUPLICATE_OF = auto()
    UNLINK = auto()  # is [no longer] blocked by ENG-1: this part's relations and links are removed
    LINK = auto()  # attach [https://...], attach [Chen's link]
    TITLE = auto()  # In a new ticket's part, each span is a ticket.
    DESCRIPTION = auto()
    ADD_DESCRIPTION = auto()
    COMMENT = auto()  # Its text, or: post [this] as a comment
    ARCHIVE = auto()
    RESTORE = auto()
    DELETE = auto()
    FIELD = auto()  # change the [priority] of ENG-6: named, with no value

    # Conditions, of a read or of the tickets to change.
    IF_STATUS = auto()
    IF_OPEN = auto()  # [unfinished], [not done]
    IF_CLOSED = auto()  # what did we [finish]
    IF_STARTED = auto()  # is Bo [working on]
    IF_UNSTARTED = auto()  # [hasn't started], [untriaged]
    IF_ASSIGNEE = auto()  # [my], [Bo]'s, [his]
    IF_UNASSIGNED = auto()
    IF_CREATOR = auto()  # that [I] filed
    IF_PRIORITY = auto()
    IF_NO_PRIORITY = auto()
    IF_LABEL = auto()  # Also: [bugs]
    IF_NO_LABEL = auto()
    IF_CYCLE = auto()
    IF_NO_CYCLE = auto()
    IF_PROJECT = auto()
    IF_NO_PROJECT = auto()
    IF_TEAM = auto()
    IF_DUE = auto()  # due [this week]
    IF_NO_DUE = auto()
    IF_OVERDUE = auto()
    IF_ESTIMATE = auto()  # [5] points
    IF_NO_ESTIMATE = auto()
    IF_TEXT = auto()  # about [rate limits]
    IF_CHILD_OF = auto()  # subtasks of [ENG-15]
    IF_BLOCKED = auto()  # what is [stuck]
    IF_BLOCKED_BY = auto()  # what does [ENG-14] block
    IF_BLOCKS = auto()  # what is holding up [ENG-5]
    IF_CREATED_IN = auto()  # filed [this week]
    IF_UPDATED_IN = auto()
    IF_CLOSED_IN = auto()  # closed [yesterday], closed [since monday]
    IF_UNTOUCHED_FOR = auto()  # untouched for [a week], [stale]
    NOT = auto()  # [not] in review: it turns the next condition round
    # These go with the nearest estimate, priority or date.
    AT_LEAST = auto()  # 5 points [or more]
    AT_MOST = auto()  # due [by] friday
    ABOVE = auto()  # [more than] 5, due [after] friday
    BELOW = auto()

    # What a read gives, if not a list.
    COUNT = auto()  # [how many]
    POINTS = auto()  # how many [points]
    PROGRESS = auto()  # how is Checkout [going]
    GROUP_BY = auto()  # by [status], [who] has the most

    # Runs.
    ACTION = auto()  # [deploy]; also a verb that is no action's name: [put] web on staging
    REPO = auto()
    BRANCH = auto()  # [fix/login], [Bo's branch], [PR 412]
    PARAMETER = auto()  # [prod], [2.4.1], [target=ios]

    # Waits. The span is the whole clause: [once CI passes on PR 12].
    WAIT_TIME = auto()
    WAIT_RUN = auto()  # [if they pass], [when the deploy is done]
    WAIT_CHECKS = auto()
    WAIT_MERGE = auto()
    WAIT_OTHER = auto()  # [if the lag comes back]

    TELL = auto()  # tell [@Ana] what changed


def _between(first: Role, last: Role) -> frozenset[Role]:
    roles = list(Role)
    return frozenset(roles[roles.index(first) : roles.index(last) + 1])


TARGETS = frozenset({Role.TICKET, Role.DESCRIBED, Role.REFERENCE})
VALUES = _between(Role.STATUS, Role.FIELD)
RELATIONS = _between(Role.PARENT, Role.UNLINK)
CONDITIONS = _between(Role.IF_STATUS, Role.IF_UNTOUCHED_FOR)
COMPARISONS = _between(Role.AT_LEAST, Role.BELOW)
SUMMARIES = _between(Role.COUNT, Role.GROUP_BY)
WAITS = _between(Role.WAIT_TIME, Role.WAIT_OTHER)
FREE_TEXT = _between(Role.TITLE, Role.COMMENT)
TICKET_WORK = (Kind.CHANGE, Kind.CREATE, Kind.READ, Kind.UNDO)
NOT_COMMANDS = frozenset({Kind.FORBIDDEN, Kind.REPORTED, Kind.HYPOTHETICAL, Kind.ASKED_ABOUT})

_SELECTING = _between(Role.TICKET, Role.OLD) | CONDITIONS | COMPARISONS | {Role.NOT}
_RUNNING = _between(Role.ACTION, Role.PARAMETER) | {Role.SAME, Role.CORRECTION, Role.OLD}
# The roles that a part of each kind can hold, besides NONE.
ROLES_OF: dict[Kind, frozenset[Role]] = dict.fromkeys(Kind, frozenset()) | {
    **dict.fromkeys((Kind.BACKGROUND, *NOT_COMMANDS), TARGETS),
    Kind.CHANGE: _SELECTING | VALUES | WAITS | {Role.TELL},
    Kind.CREATE: VALUES | WAITS | {Role.REFERENCE, Role.OLD, Role.TELL},
    Kind.READ: _SELECTING | SUMMARIES | {Role.TELL},
    Kind.RUN: _RUNNING | WAITS | {Role.TELL},
    Kind.QUESTION: frozenset({Role.TELL}),
}

# A read is a question too, when it is put as one. The other kinds have no intent of their own.
INTENT_OF = {
    Kind.CHANGE: Intent.PM_ACTION,
    Kind.CREATE: Intent.PM_ACTION,
    Kind.READ: Intent.PM_ACTION,
    Kind.UNDO: Intent.PM_ACTION,
    Kind.RUN: Intent.RUN_ACTION,
    Kind.CODE_TASK: Intent.CODE_TASK,
    Kind.QUESTION: Intent.QUESTION,
    Kind.ASKED_ABOUT: Intent.QUESTION,
    Kind.CHIT_CHAT: Intent.CHIT_CHAT,
    Kind.ASIDE: Intent.IGNORE,
}
