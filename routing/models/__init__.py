from routing.models import accounts, flags, learning, slack, tickets
from routing.models.actions import SavedAction
from routing.models.approvals import Approval
from routing.models.decisions import Decision
from routing.models.effects import Effect, OutsideWrite
from routing.models.jobs import Job
from routing.models.messages import Message, OpenQuestion, RemovedWords, Reply, Thread, thread_key
from routing.models.people import Identity, Person, User
from routing.models.records import AuditEvent, LiveReport, ModelCall, Notice
from routing.models.repos import Repo
from routing.models.workspaces import Channel, Connection, Mode, Service, Source, Workspace

__all__ = [
    "Approval",
    "AuditEvent",
    "Channel",
    "Connection",
    "Decision",
    "Effect",
    "Identity",
    "Job",
    "LiveReport",
    "Message",
    "Mode",
    "ModelCall",
    "Notice",
    "OpenQuestion",
    "OutsideWrite",
    "Person",
    "RemovedWords",
    "Reply",
    "Repo",
    "SavedAction",
    "Service",
    "Source",
    "Thread",
    "User",
    "Workspace",
    "accounts",
    "flags",
    "learning",
    "slack",
    "thread_key",
    "tickets",
]
