"""Made-up workspaces, so that the model learns the types of names and not the names."""

import json
from functools import cache
from random import Random

from routing.understand.tagging.pieces import FOLDER
from routing.understand.vocabulary import Name, Team, Vocabulary

PEOPLE = (
    "Priya, Tom, Luis, Mei, Olga, Sam, Kofi, Ines, Raj, Zoe, Ivan, Noor, Jo, Hugo, Ana, Bo, Kai, "
    "Lena, Marco, Tariq Aziz, Yuki Sato, Femi, Greta Lind, Mark, Will, Max"
)
STATUSES = (
    "Triage, QA, Doing, Ready, On Hold, Testing, Shipped, Needs Design, Ready for QA, Blocked, "
    "Complete, Open, Icebox, Waiting on Customer"
)
LABELS = (
    "chore, docs, security, perf, ux, infra, mobile, tech-debt, regression, design, backend, "
    "frontend, blocked, flaky, billing, data, customer, incident, good first issue, needs repro, "
    "api, improvement, support, a11y, ios, docs, security, backend, frontend, blocked, chore"
)
PROJECTS = (
    "Billing, Onboarding, Search, Mobile App, Payments, Growth, Platform, Reports, Invoices, "
    "Atlas, Profiles, Shipping, Orders, Login, SSO, Q3 Launch, Design System, Notifications, Cart"
)
TEAMS = (
    "PLT Platform, INF Infrastructure, DES Design, SUP Support, DEV Development, SRE Reliability, "
    "MKT Marketing, ENG Engineering, OPS Operations, SEC Security, DATA Data, MOB Mobile"
)
REPOS = (
    "server, client, app, core, site, gateway, worker, backend, frontend, admin, ui, mobile, "
    "dashboard, sdk, api, web, shop, billing-service, docs, api, web, backend, frontend"
)
ACTIONS = "lint, publish, migrate, package, verify, sync, compile, scan, e2e, backfill, seed-db"
OPERATIONS = ("restart", "rollback")
PRIORITIES = "urgent urgent urgent high high high medium medium low low low p0 p1 p2 P1 p3 critical"


@cache
def common_words() -> list[str]:
    pieces = json.loads((FOLDER / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
    common = (word for word, at in pieces.items() if 2400 < at < 14000)
    return sorted(word for word in common if word.isalpha() and word.isascii() and len(word) > 3)


def made_up(random: Random, *, can_operate: bool = False) -> Vocabulary:
    def some(names: str, count: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(random.sample(names.split(", "), count)))

    places = ("staging", "production", *some("qa, preview, canary, sandbox, dev, demo", 1))
    actions = (
        Name("deploy", ("ship",), (("environment", places),)),
        Name("test", ("tests", "check", *some("ci, test suite, specs, checks, checks", 1))),
        *map(Name, ("release", "build", "upload", *some(ACTIONS, 2))),
        *map(Name, OPERATIONS if can_operate else ()),
    )
    return Vocabulary(
        repos=tuple(map(Name, some(REPOS, 5))),
        actions=actions,
        people=some(PEOPLE, 6),
        teams=tuple(Team(*reversed(team.split())) for team in some(TEAMS, 2)),
        statuses=(
            *("Backlog", "Todo", "In Progress", "In Review", "Done", "Canceled"),
            *(["Duplicate"] if random.random() < 0.6 else []),
            *some(STATUSES, random.randint(0, 2)),
        ),
        labels=("bug", "feature", *some(LABELS, 8)),
        projects=some(PROJECTS, 3),
    )


def name_from(vocabulary: Vocabulary, what: str, random: Random) -> str:
    """What a pattern's {person}, {key} or {word} becomes."""
    word, pick = random.choice(common_words()), random.choice
    match what:
        case "word":
            return word
        case "Word":
            return word.title()
        case "number":
            return str(pick((1, 2, 3, 3, 4, 5, 5, 6, 8, 9, 10, 13, 15, 20)))
        case "big_number":
            return str(random.randint(11, 999))
        case "key":
            names = [f"{pick(vocabulary.teams).key}{pick('-' * 12 + ' ')}{random.randint(1, 300)}"]
        case "person":
            names = [pick((name, name.split()[0])) for name in vocabulary.people]
        case "status":
            names = [
                *vocabulary.statuses[:5],
                *(s for s in vocabulary.statuses if s != "Duplicate"),
            ]
        case "label":
            names = list(vocabulary.labels)
        case "project":
            names = list(vocabulary.projects)
        case "team":
            names = [name for team in vocabulary.teams for name in (team.name, team.key)]
        case "priority":
            names = PRIORITIES.split()
        case "repo":
            names = [repo.name for repo in vocabulary.repos]
        case "action":
            names = [name for one in vocabulary.actions[:7] for name in (one.name, *one.aliases)]
        case "environment":
            names = [*vocabulary.actions[0].parameters[0][1], "prod", "prod", "staging"]
        case _:
            raise KeyError(f"No rule or name is called {what!r}")
    name = pick(names)
    return name.lower() if random.random() < 0.45 else name
