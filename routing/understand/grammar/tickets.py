"""Reads one ticket command by the table of forms."""

import re
from collections.abc import Sequence

from routing.understand.grammar.clause import Clause
from routing.understand.grammar.filters import read_filter
from routing.understand.grammar.forms import FORMS, LABEL_BUILDERS, Form, Target, search
from routing.understand.grammar.free_text import is_literal, read_free_text
from routing.understand.grammar.hedges import has
from routing.understand.grammar.slots import EDGE, NOUNS, REFERENCE, TRACKER, listed_tickets
from routing.understand.grammar.words import is_quoted, pattern, plain, skip, tidy
from routing.understand.old_operations import CreateTicket, Operation, TicketFilter, TicketOperation

_IN_TRACKER = rf"(?: (?:in|on|from) (?P<tracker>{TRACKER}))?"
_SURELY_A_TICKET = rf"tickets?|{TRACKER}|labels?"


def read_ticket_command(
    text: str, original: str, start: int, *, boundary: str, previous: Sequence[Operation]
) -> Clause | None:
    """`boundary` is what must follow it, and `previous` the command before, for "it"."""
    for form in FORMS:
        if form.only_after not in ("", *(("any", previous[-1].kind) if previous else ())):
            continue
        # Most forms fail on the verb, which is far quicker to compile and to try.
        opening = rf"(?:{form.verbs}){EDGE}" if form.verbs else _opening_without_verb(form)
        if (position := skip(opening, text, start)) is None:
            continue
        found = after_the_verb(form, boundary).match(text, position)
        if found and (clause := _clause(form, found, original, start, previous)):
            return clause
    return None


def after_the_verb(form: Form, boundary: str) -> re.Pattern[str]:
    return pattern(form.rest if form.free_text else f"{form.rest}{_IN_TRACKER}(?={boundary})")


def _opening_without_verb(form: Form) -> str:
    return "" if form.only_after else rf"(?={REFERENCE}|my |all |open )"


def _clause(
    form: Form, found: re.Match[str], original: str, start: int, previous: Sequence[Operation]
) -> Clause | None:
    text, end, taken_back = found.string, found.end(), False
    # Alone, "ENG-4 -> done" may be news.
    literal = bool(form.verbs or previous or "filter" in found.groupdict())
    said = {name: words for name, words in found.groupdict().items() if words}
    if form.free_text:
        if (words := read_free_text(text, original, end)) is None:
            return None
        value, end, taken_back = words.value, words.end, words.taken_back
        literal = words.quoted or is_literal(plain(value), marked=words.marked)
    elif "value" in said:
        value = original[found.start("value") : found.end("value")]
        if form.build in LABEL_BUILDERS:
            value = said["value"]
        else:
            value = value[1:-1].strip() if is_quoted(value) else tidy(said["value"])
    else:
        value = ""
    bare_verb = not found[0].strip()
    targets = [] if bare_verb and not previous else _targets(said, previous)
    if not targets:
        return None
    if form.build is search and (tracker := pattern(TRACKER).search(text, start, found.end())):
        value = value if has(TRACKER, value) else f"{value} in {tracker[0]}"
    if "tracker" in said:
        targets = [_within(said["tracker"], target) for target in targets]
    operations = tuple(each for target in targets for each in form.build(target, value))
    # "Can you close tickets?" asks what Relay can do, and not to close them all.
    if pattern(NOUNS).fullmatch(said.get("filter", "")) and operations[0].effect != "read":
        return None
    if "former" in said:
        operations = tuple(
            each.model_copy(update={"remove": tidy(said["former"])}) for each in operations
        )
    named = "listed" in said or bool(previous) or has(_SURELY_A_TICKET, text[start : found.end()])
    plain_filter = "filter" in said and has("my|open|assigned|overdue|all", said["filter"])
    return Clause(
        operations=operations,
        end=end,
        literal=literal,
        taken_back=taken_back,
        ambiguous=(form.ambiguous or "described" in said or "them" in said)
        and not (named or plain_filter),
    )


def _targets(said: dict[str, str], previous: Sequence[Operation]) -> Sequence[Target]:
    if "listed" in said:
        return listed_tickets(said["listed"])
    if "described" in said:
        return [tidy(said["described"])]
    if "filter" in said:
        chosen = read_filter(said["filter"])
        # "Close the tickets" means some that were spoken of, not all there are.
        vague = chosen == TicketFilter() and said["filter"].lower().startswith("the ")
        return [chosen] if chosen and not vague else []
    if previous and isinstance(previous[-1], CreateTicket):
        return ["it"]
    earlier = [each.ticket for each in previous if isinstance(each, TicketOperation)]
    if earlier:
        return list(dict.fromkeys(earlier))
    return [] if previous else ["them" if "them" in said else ""]


def _within(tracker: str, target: Target) -> Target:
    if isinstance(target, TicketFilter):
        return target if target.team else target.model_copy(update={"team": tidy(tracker)})
    return f"{target or 'it'} in {tidy(tracker)}"
