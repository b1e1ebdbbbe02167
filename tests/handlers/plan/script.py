"""What the fake Claude says when it plans and edits."""

from tests.fakes.claude import uses

REPORT = {"summary": "Sessions now last an hour.", "unfinished": ""}


def plan(**changes):
    return {
        "obstacle": "",
        "title": "Make sessions last an hour",
        "goal": "People stay signed in for longer.",
        "steps": ["Raise `SESSION_TIMEOUT` to 60."],
        "files": ["shop/auth.py"],
        "risks": ["A stolen cookie works for longer."],
        "checks": "The session tests.",
        **changes,
    }


def set_timeout(old=30, new=60):
    return uses("replace", path="shop/auth.py", old=f"= {old}", new=f"= {new}")
