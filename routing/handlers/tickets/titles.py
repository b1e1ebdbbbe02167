"""Picks the sentence that states a thread's problem, for when Claude is not there to write one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from routing.handlers.tickets import markup
from routing.handlers.tickets.evidence import Evidence, shortened
from routing.handlers.tickets.similarity import terms

MAX_LENGTH = 100
MIN_TERMS = 2
ENOUGH_TERMS = 6

_TROUBLE = re.compile(
    r"\b(?:fail|error|exception|broke|crash|slow|stuck|hang|stall|leak|miss|flak|regress|complain"
    r"|time[sd]? ?out|timing out|freez|spik|corrupt|reject|ignor|drop|los[est])\w*|Error\b|n['’]t\b"
    r"|\b(?:cant|cannot|doesnt|dont|wont|isnt|arent|not|never|no|nothing|down|wrong|blank|empty"
    r"|dead|stale|twice|full|lag|latency|over|above|too|forever|[45]\d\ds?|needs?|should|wants?)\b",
    re.IGNORECASE,
)
# Offers, steps and asides, which are about the problem without stating it.
_NOT_A_PROBLEM = re.compile(
    r"(?:i['’]?ll|i can\b(?!['’]t)|i will|happy to|let me|on it|looking|thanks|will (?:do|look)"
    r"|(?:can )?repro|steps|to reproduce|expected|unrelated|same here|seen this|not just"
    r"|anyone|who|me too"
    r"|(?:reported|submitted|assigned) |severity|priority|environment|browser|version|runbook)\b",
    re.IGNORECASE,
)
_ABOUT_FILING = re.compile(
    r"@relay|\b(?:tickets?|(?:an?|new) (?:issue|card|task|bug)|tracker|sub.?(?:issue|task)s?|"
    r"(?:create|make|open|file|track|log|write|"
    r"raise|ticket) (?:this|that|it|one)|assign|give it|prio(?:rity)?|p[0-4]|due|sprint|label)\b",
    re.IGNORECASE,
)
_IS_THERE_ONE = re.compile(
    r"\b(?:is there|are there|do we|have we|any)\b[\w ]{0,25}?"
    r"\b(?:ticket|issue|bug)s? (?:about|for|on) (?!(?:that|this|it)\b)",
    re.IGNORECASE,
)
_LEAD_INS = (
    r"(?:hey|hi|all|team|folks|fyi|heads up)[,:!]",
    r"(?:fyi|heads up|hey|ugh|lol|ok|so|and|also|oh|ah|btw|hmm+|wow|plus)\b(?!-)",
    r"(?:an? |the |another )?(?:customer|user|client|support)s?(?: \(?\w+\)?)? (?:is |are )?"
    r"(?:says?|said|saying|report(?:s|ed|ing)|complain(?:s|ed|ing))\b(?: that\b)?",
    r"(?:got|had|have) (?:a|another) (?:complaint|report)\b(?: that\b)?",
    r"is it just me,? or (?:is|are|does|do)\b",
    r"(?:(?:it )?(?:looks|seems) like|i think|(?:i )?(?:just )?noticed|turns out)\b(?: that\b)?",
    # The labels of an alert or a form.
    r"\[(?:firing|alert|triggered|critical|warning)[^\]]{0,10}\]",
    r"(?:summary|title|subject|problem|description|issue|bug|actual\w*(?: \w+)?)\??:",
    r"what(?: happened|(?:['’]s| is| went) wrong)[?:]+",
    r"@\w+",
    r"[^\w\"“(\[/.$#]+",
)
_LEAD_IN = re.compile(rf"(?:{'|'.join(_LEAD_INS)})\s*", re.IGNORECASE)
_DECORATION = re.compile(r"(?<!\w):[a-z][\w+-]*:(?!\w)|^#+ |[*`]|(?<!\w)[_~]|[_~](?!\w)")
_LIST_ITEM = re.compile(r"\s*(?:[-•*]|\d{1,2}[.)])\s")
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+|\s+(?=@Relay\b)")


@dataclass(frozen=True)
class Sentence:
    text: str
    whole: str  # As it was written, however long.
    source: int  # Which piece of evidence it is from.
    score: float
    is_list_item: bool


def best(evidence: Sequence[Evidence], *, hint: str = "") -> str:
    """`hint` is what the author called it, as in "the DHL thing"."""
    sentences = _sentences(evidence, hint)
    if not sentences:
        return ""
    title = max(sentences, key=lambda one: one.score).text
    left_out = [word for word in hint.split() if not set(terms(word)) <= set(terms(title))]
    return f"{title} ({' '.join(left_out)})" if left_out else title


def several(evidence: Sequence[Evidence], count: int | None) -> list[str]:
    """One for each item of a list, or else for each message that states a problem."""
    sentences = _sentences(evidence, "")
    # "To do: write a runbook, and add a canary."
    told = [one for one in sentences if not evidence[one.source].to_relay] or sentences
    if len(told) == 1:
        for between in (r"[,;] (?:and )?| and ", r"[,;] (?:and )?"):
            items = re.split(between, told[0].whole.partition(": ")[2])
            if len(items) == (count or len(items)) > 1:
                return [_tidy(item) for item in items]
    chosen = [one for one in sentences if one.is_list_item]
    if len(chosen) < (count or 2):
        by_source = {one.source: one for one in sorted(sentences, key=lambda one: one.score)}
        chosen = list(by_source.values()) if len(by_source) >= (count or 2) else sentences
        chosen = [one for one in chosen if count or _TROUBLE.search(one.text)]
    chosen = sorted(chosen, key=lambda one: -one.score)[:count]
    return [one.text for one in sentences if one in chosen]


def _sentences(evidence: Sequence[Evidence], hint: str) -> list[Sentence]:
    mentions = Counter(term for one in evidence for term in terms(one.text[:1000]))
    found: list[Sentence] = []
    for source, one in enumerate(evidence):
        for raw, in_code, is_list_item in _split(one):
            text = _tidy(raw)
            if len(held := terms(text)) < MIN_TERMS:
                continue
            opens = source == (found[0].source if found else source) and len(held) > MIN_TERMS
            score = (
                min(len(held), ENOUGH_TERMS) / ENOUGH_TERMS
                + 0.6 * bool(_TROUBLE.search(text))
                + 0.6 * opens
                + 0.9 * one.is_report
                + 0.3 * min(2, sum(mentions[term] > 1 for term in held)) / 2
                + 0.5 * bool(set(terms(hint)) & set(held))
                - 1.5 * bool(_NOT_A_PROBLEM.match(text))
                - 0.6 * (in_code or is_list_item)
                - 0.08 * min(5, sum(earlier.source == source for earlier in found))
            )
            found.append(Sentence(text, raw, source, score, is_list_item))
    return found


def _split(evidence: Evidence) -> Iterator[tuple[str, bool, bool]]:
    """Each sentence, whether it is in a code block, and whether it is an item of a list."""
    for n, part in enumerate(markup.CODE_BLOCK.split(shortened(evidence.text))):
        lines = [line for line in part.splitlines() if line.strip()]
        if n % 2:  # Of a trace, only the line that names the error.
            troubled = [line for line in lines if _TROUBLE.search(line) and line[0] != " "]
            yield from ((line, True, False) for line in troubled[-1:] or lines[:1])
            continue
        for line in lines:
            item = _LIST_ITEM.match(line)
            for sentence in _SENTENCE_END.split(line[item.end() :] if item else line):
                sentence = _IS_THERE_ONE.sub("", sentence)
                clauses = re.split("[,:] ", sentence) if evidence.to_relay else [sentence]
                kept = [
                    one for one in clauses if not (evidence.to_relay and _ABOUT_FILING.search(one))
                ]
                yield ", ".join(kept), False, bool(item)


def _tidy(sentence: str) -> str:
    text = re.sub(rf"\(?{markup.ADDRESS.pattern}\)?", "", sentence)
    text = " ".join(_DECORATION.sub("", text).split())
    while lead := _LEAD_IN.match(text):
        text = text[lead.end() :]
    text = re.sub(r"[^\w)\]\"”'%]+\Z", "", text)
    if len(text) > MAX_LENGTH:
        clause = text[:MAX_LENGTH].rpartition(", ")[0]
        text = clause if len(clause) > MAX_LENGTH / 3 else text[:MAX_LENGTH].rsplit(" ", 1)[0] + "…"
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text
