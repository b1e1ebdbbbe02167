from pathlib import Path

from routing.router import GUARDS, RULES

MANUAL = (Path(__file__).parents[2] / "docs" / "rules.md").read_text()


def test_the_manual_lists_the_rules_and_guards_as_the_tables_do():
    rows = [f"| {rule.number} | {rule.condition} |" for rule in RULES]
    rows += [f"| `{guard.name}` | `{guard.outcome}` |" for guard in GUARDS]
    places = [MANUAL.index(row) for row in rows]
    assert places == sorted(places)
