from integrations.git.mirror import BRANCH_PREFIX, BranchMoved, Mirror
from integrations.git.remote import Remote
from integrations.git.snapshot import Commit, Hit, Snapshot
from integrations.git.worktree import WorkTree

__all__ = [
    "BRANCH_PREFIX",
    "BranchMoved",
    "Commit",
    "Hit",
    "Mirror",
    "Remote",
    "Snapshot",
    "WorkTree",
]
