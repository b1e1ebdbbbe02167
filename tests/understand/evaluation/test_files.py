import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing.understand.evaluation.files import BadFile, read_file
from routing.understand.types import Turn

WANTED = [("why, café?", "question"), ("run check", "run_action")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(content):
        path = tmp_path_factory.mktemp("files") / "labelled"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, max_length=100)

    return read


@pytest.mark.parametrize(
    "content",
    [
        'text,intent\n"why, café?",question\nrun check,run_action',
        "\ufeffIntent ;Text;Notes\r\nQuestion;why, café?;\r\nRun Action ;run check;ok\r\n",
        "sep=\t\rMessage\tLabel\rwhy, café?\tquestion\rrun check\trun-action\r",
        'Our labels,,\n,,\n,text,intent\n,"why, café?",question\n'
        ",,\n\n,text,intent\n,run check,run_action,,\n",
        '{"text": "why, café?", "intent": "question", "id": 1}\r\n\r\n'
        '{"Text": "run check", "intent": "RUN_ACTION", "thread": null}',
    ],
)
def test_a_file_as_people_save_it_is_read(read, content):
    assert [(row.text, row.intent) for row in read(content)] == WANTED


def test_a_thread_and_addressed_can_stand_in_cells(read):
    [row] = read(
        'text,intent,addressed,thread\nok,ignore,FALSE,"[{""author"":""relay"",""text"":""hi""}]"'
    )

    assert (row.addressed, row.thread) == (False, (Turn("Relay", "hi"),))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("text,intent\n", "no message"),
        ("hi,chit_chat\n", "No header"),
        ("text,intent,Intent\nhi,ignore,question", "Line 1 names “intent” twice"),
        ("text,intent\nwhy, though,question", "Line 2 has more cells"),
        (
            'text,intent\n"a\nb",ignore\n"open,question\nhi,ignore',
            "Line 4 has a stray double quote",
        ),
        (
            "text,intent\nhi,greeting\n,question\nhi,",
            "Line 2: .*'greeting'.*\nLine 3: it has no text.\nLine 4: it has no intent",
        ),
        ("text,intent,addressed\nhi,ignore,sometimes", "Line 2: addressed must be true or false"),
        ("text,intent,thread\nhi,ignore,Bo said so", "Line 2: thread must be"),
        (f"text,intent\n{'a' * 101},ignore", "over 100 characters"),
        ('[{"text": "hi", "intent": "ignore"}]', "Line 1 is not a JSON object"),
        ("text,intent\ncafé,ignore".encode("cp1252"), "CSV UTF-8"),
        ("text,intent\nhi,ignore".encode("utf-16-le"), "CSV UTF-8"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(BadFile, match=cause):
        read(content)


@given(
    st.lists(st.text(' a,;\t|"\n\u2028é', max_size=8).map("x{}".format), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(read, texts, delimiter):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(
        [("text", "intent"), *((text, "ignore") for text in texts)]
    )

    assert [row.text for row in read(saved.getvalue())] == texts
