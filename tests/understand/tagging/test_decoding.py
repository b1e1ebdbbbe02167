import numpy as np

from routing.understand.tagging.decoding import parts_of
from routing.understand.tagging.encoding import HEADS
from routing.understand.tagging.spotter import spot
from routing.understand.vocabulary import Vocabulary


def decoded(text, *roles):
    """One change, whose words have these roles, each with its chance."""
    words = spot(text, Vocabulary(statuses=("In Review",)))
    scores = {head: np.full((len(words), len(labels)), -9.0) for head, labels in HEADS.items()}
    scores["kind"][:, HEADS["kind"].index("change")] = scores["start"][:, 0] = 0
    for row, chances in zip(scores["role"], roles, strict=True):
        for role, chance in ({chances: 1} if isinstance(chances, str) else chances).items():
            row[HEADS["role"].index(role)] = np.log(chance)
    (part,) = parts_of(text, words, scores)
    return part


def spans(part):
    return [(span.role, span.text) for span in part.spans if span.role != "none"]


def test_one_doubtful_word_does_not_split_a_title_but_lowers_the_certainty():
    part = decoded("fix this today", "title", {"none": 0.6, "title": 0.4}, "title")
    assert spans(part) == [("title", "fix this today")]
    assert min(span.confidence for span in part.spans) < 0.5


def test_a_quotation_is_taken_whole():
    part = decoded('"ask Bo first"', "none", "comment", "assignee", "comment", "none")
    assert spans(part) == [("comment", "ask Bo first")]


def test_a_name_of_several_words_has_one_role():
    part = decoded("in review", "status", {"old": 0.6, "status": 0.4})
    assert spans(part) == [("status", "in review")]


def test_a_role_that_the_kind_cannot_hold_is_not_given():
    assert spans(decoded("api", {"repo": 0.7, "label": 0.3})) == [("label", "api")]


def test_doubt_about_an_article_is_no_doubt_about_the_request():
    part = decoded("the sprint", {"cycle": 0.5, "none": 0.5}, "cycle")
    assert min(span.confidence for span in part.spans) > 0.99


def test_doubt_between_roles_that_come_to_the_same_is_no_doubt():
    part = decoded("in review", *[{"status": 0.55, "review": 0.45}] * 2)
    assert min(span.confidence for span in part.spans) > 0.99


def test_doubt_whether_a_word_is_a_value_at_all_stays():
    part = decoded("now urgent", "none", {"priority": 0.55, "none": 0.45})
    assert min(span.confidence for span in part.spans) < 0.6


def test_a_change_with_no_ticket_takes_a_near_miss_for_one():
    part = decoded("close ENG-4", "close", {"old": 0.6, "ticket": 0.4})
    assert spans(part) == [("close", "close"), ("ticket", "ENG-4")]


def test_a_near_miss_for_a_ticket_does_not_take_the_only_value():
    assert spans(decoded("5", {"estimate": 0.6, "ticket": 0.4})) == [("estimate", "5")]
