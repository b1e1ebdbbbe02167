"""Each question is answered from its own source, and only one about code gets a search."""

import pytest

from routing.models import Approval
from routing.understand.types import QuestionKind

PYTHON = """Traceback (most recent call last):
  File "/srv/app/shop/checkout.py", line 5, in tax
  File "/srv/app/shop/auth.py", line 7, in login
  File "/srv/venv/lib/python3.12/site-packages/oauth/shop/auth.py", line 2, in go
KeyError: 1"""


@pytest.mark.parametrize("kind", [kind for kind in QuestionKind if kind is not QuestionKind.CODE])
def test_only_a_question_about_code_gets_a_code_search(ask, repo, kind):
    assert "shop/auth.py" not in ask("sum up the session timeout thread", kind)


@pytest.mark.parametrize(
    ("question", "kind", "opening"),
    [
        ("can you sum up this thread", "thread", "I can't summarise or draft without Claude."),
        ("who has the pager tonight", "tickets", "I have no source for that."),
        ("do you keep my messages", "abilities", "I can't answer that"),
        ("who has the pager tonight", "general", "I have no source for that."),
        ("what are you able to do with tickets", "abilities", "Here is what I can do"),
    ],
)
def test_what_is_missing_is_said_in_a_sentence(ask, repo, question, kind, opening):
    assert ask(question, kind).startswith(opening)


@pytest.mark.parametrize(
    "question",
    [
        "show me shop/auth.py lines 6-7",
        "print auth.py:6–7",
        "last 2 lines of auth.py",
        "auth.py#L6-L99",
    ],
)
def test_the_lines_asked_for_are_shown(ask, repo, question):
    answer = ask(question)
    assert answer.startswith("`shop/auth.py:6-7` of `api`")
    assert answer.endswith("```\ndef login(user):\n    return SESSION_TIMEOUT\n```")


def test_lines_that_are_not_shown_are_named(ask, repo, origin):
    origin.commit({"long.py": "x = 1\n" * 300})
    assert ask("show long.py lines 1 to 250").endswith("Ask for line 101 on.")
    assert ask("and line 400?").endswith("has only 300 lines.")


def test_another_file_never_stands_in_for_the_one_asked_for(ask, repo):
    answer = ask("show me shop/login.py lines 1-3")
    assert answer.startswith("I found no single file called `shop/login.py`")
    assert "auth.py" not in answer


def test_a_definition_is_shown_when_asked_to(ask, repo):
    assert ask("show me the tax function").startswith("`shop/checkout.py:4-5`")


def test_a_name_that_is_not_there_is_said_first(ask, repo):
    assert ask("who calls login_user?").startswith("I did not find `login_user` itself.")


def test_a_word_that_no_file_holds_is_not_said_to_match(ask, repo):
    missing, matches = ask("where is the stripe checkout?").split("\n\n")[:2]
    assert missing == "I did not find `stripe` itself."
    assert matches.startswith("Best matches for `checkout` in")


def test_a_librarys_version_is_read_from_where_it_is_declared(ask, repo, origin):
    needs = "celery-beat==2.0\nCelery[redis]>=5.4\n"
    origin.commit({"requirements.txt": needs, "celery.py": "celery_version = 1"})
    assert ask("which celery version do we run?").splitlines()[1:] == [
        "- `requirements.txt:2` `Celery[redis]>=5.4`"
    ]


def test_this_is_not_an_old_question_about_something_else(ask, chat, repo, bo):
    ask("did the login change land today?", "history")
    chat.say("the graphs look odd", by=bo, addressed=False, understood={"intent": "ignore"})
    assert ask("what do you think of this?").startswith("Without Claude I can only search.")


def test_a_picture_is_not_answered_with_the_threads_first_words(ask, chat, repo, bo):
    chat.say("login is odd", by=bo, addressed=False, understood={"intent": "ignore"})
    ask("what do you think of this?", attachments=[{"kind": "image", "source": "graph.png"}])
    assert "auth.py" not in " ".join(chat.replies)


def test_a_branch_that_is_named_is_searched(ask, repo, origin):
    origin.commit({"refunds.py": "def refund(): ..."}, branch="side")
    assert "`refunds.py:1`" in ask("where is refund on side?")


def test_a_follow_up_keeps_its_subject(ask, repo):
    ask("where is login?")
    assert ask("is there a test for it?").splitlines()[1].startswith("- `tests/test_auth.py:1`")
    assert "auth.py" not in ask("where is the price?")


def test_a_trace_in_the_thread_resolves_to_the_repos_own_frames(ask, chat, repo, bo):
    chat.say(
        f"from the logs\n```{PYTHON}```", by=bo, addressed=False, understood={"intent": "ignore"}
    )
    lines = ask("any clue what's behind this?").splitlines()
    assert [line.split("`")[1] for line in lines if line.startswith("- ")] == [
        "shop/auth.py:7",
        "shop/checkout.py:5",
    ]
    assert "Start the shop" in lines[2]


def test_a_trace_at_the_end_of_an_attached_log_is_read(ask, repo):
    log = {"kind": "file", "source": "worker.log", "text": "all is well\n" * 5000 + PYTHON}
    assert "`shop/auth.py:7`" in ask("what went wrong here?", attachments=[log])


@pytest.mark.parametrize(
    ("path", "frame"),
    [
        ("src/cart.js", "    at total (/app/src/cart.js:2:9)"),
        ("src/main/java/com/shop/Cart.java", "\tat com.shop.Cart.total(Cart.java:2)"),
        ("app/cart.rb", "/srv/app/cart.rb:2:in `total'"),
        ("cart/cart.go", "\t/home/ci/shop/cart/cart.go:2 +0x1d"),
        ("Shop/Cart.cs", r"   at Shop.Cart.Total() in C:\src\Shop\Cart.cs:line 2"),
        ("src/pay/cart.py", 'File "/venv/site-packages/pay/cart.py", line 2, in total'),
    ],
)
def test_traces_of_the_common_languages_resolve(ask, repo, origin, path, frame):
    origin.commit({path: "one\ntwo\n"})
    assert f"- `{path}:2` `two`" in ask(f"why?\nError: boom\n{frame}")


def test_my_approval_is_the_askers(ask, chat, repo, tracker, bo):
    chat.say("fix the login loop", understood={"intent": "code_task"})
    question = "anything that needs my approval?"
    assert ask(question, "approvals") == "Nothing is waiting for your approval."
    assert "login loop" in ask(question, "approvals", by=bo)
    assert "login loop" in ask("is my plan approved?", "approvals")


def test_an_approval_that_was_decided_is_told(ask, chat, repo, tracker, bo):
    chat.say("fix the login loop", understood={"intent": "code_task"})
    assert "login loop" in ask("is the login plan still waiting?", "approvals")
    assert ask("is the billing plan still waiting?", "approvals").startswith("I can't answer")
    assert ask("who can approve it?", "approvals").startswith("Bo can approve")
    chat.tap("Approve", by=bo)
    assert "Your latest was approved" in ask("did my plan get approved?", "approvals")


def test_what_needs_only_anothers_consent_is_not_listed(ask, chat, repo, tracker, ana, bo):
    chat.say("fix the login loop", understood={"intent": "code_task"})
    Approval.objects.update(needs_approver=False, consent_from=ana)
    assert ask("what is waiting?", "approvals", by=bo) == "Nothing is waiting for approval."
    assert "login loop" in ask("what is waiting?", "approvals")


def test_the_lines_under_the_best_match_are_quoted(ask, repo, origin):
    origin.commit({"hooks.py": "def retry_webhook(hook):\n    tries_left = 3\n"})
    answer = ask("how often do we retry a webhook?")
    assert "`hooks.py:1-2` reads:" in answer
    assert "tries_left = 3" in answer


@pytest.mark.parametrize("question", ["open shop/auth.py", "what's in shop/auth.py?"])
def test_a_file_that_is_only_named_is_shown_and_not_searched_for(ask, repo, question):
    answer = ask(question)
    assert ("def login" in answer, "Best matches" in answer) == (True, False)


def test_a_place_in_a_sentence_is_no_stack_trace(ask, repo):
    assert ask("what's at shop/auth.py:3?").startswith("`shop/auth.py:3` of `api`")


def test_every_ticket_is_no_answer_to_a_narrower_question(ask, tracker):
    every = {"operations": [{"kind": "list_tickets"}]}
    assert "ENG-1 " in ask("what tickets are there?", "tickets", understood=every)
    assert "ENG-" not in ask("what did we do about flamingos?", "tickets", understood=every)


@pytest.mark.parametrize("kind", ["general", "tickets", "deploys", "abilities", "approvals"])
@pytest.mark.parametrize(
    "question", ["how long is the session timeout?", "who reads SESSION_TIMEOUT"]
)
def test_the_code_stands_in_for_a_source_that_has_nothing(ask, repo, question, kind):
    matches = ask(question, kind).split("\n\n")[0]
    assert "`shop/auth.py:3`" in matches


def test_a_source_that_was_asked_for_is_said_to_have_nothing(ask, repo, origin):
    origin.commit({"deploy.py": "DEPLOY_TIMEOUT = 5\n"})
    why, matches = ask("what is the deploy timeout?", "deploys").split("\n\n")[:2]
    assert why.endswith("in the deploys that I ran, so I searched the code.")
    assert "`deploy.py:1`" in matches


@pytest.mark.parametrize(
    "question",
    [
        "what is the price?",
        "what is the tax on a session in Spain?",
        "how many session timeouts were there yesterday?",
    ],
)
def test_code_that_only_shares_words_with_a_question_does_not_stand_in(ask, repo, question):
    assert ask(question, "general").startswith("I have no source for that.")


def test_a_name_is_not_found_by_a_plain_word_with_its_letters(ask, repo, origin):
    origin.commit({"sendmail.py": "# Send mail at night.\n"})
    assert ask("who calls send_mail?").startswith("I did not find `send_mail` itself.")


def test_words_that_only_put_the_question_are_not_missed(ask, repo):
    assert "did not find" not in ask("do we support checkout?")


@pytest.mark.parametrize(
    ("written", "typed"),
    [("MySQL", "mysql"), ("PagerDuty", "pagerduty"), ("OAuth", "Oauth"), ("whatsapp", "WhatsApp")],
)
def test_a_name_is_found_however_it_is_capitalised(ask, repo, origin, written, typed):
    origin.commit({"notes.txt": f"Other things.\nIt works with {written}.\n"})
    answer = ask(f"do we support {typed}?")
    assert ("`notes.txt:2`" in answer, "did not find" in answer) == (True, False)


@pytest.mark.parametrize(
    ("line", "source", "said"),
    [
        (5, "return price / 10", "`return price / 10`"),
        (1, "return price / 10", "`return price / 10` (line 1 in the trace)"),
        (5, "return 0", "`return 0` in the trace, but the file has no such line now"),
    ],
)
def test_a_trace_is_not_said_to_pass_through_a_line_that_it_does_not_quote(
    ask, repo, line, source, said
):
    trace = f'  File "/srv/shop/checkout.py", line {line}, in tax\n    {source}\nKeyError: 1'
    assert f"- `shop/checkout.py:5` {said}" in ask(f"why?\n{trace}").splitlines()


def test_named_tickets_that_are_left_out_are_said_to_be(ask, tracker):
    keys = " ".join(f"ENG-{number}" for number in range(1, 8))
    assert "I did not look up ENG-6, ENG-7." in ask(f"how are {keys} going?", "tickets")


def test_in_place_of_a_summary_comes_what_was_done_in_the_thread(ask, chat, workspace, deploy):
    deploy("staging")  # In another thread.
    for name, command in [("restart", "true"), ("broken", "false")]:
        workspace.actions.create(name=name, kind="check", command=[command])
        chat.say(f"run {name}", understood={"intent": "run_action", "action": name})
    assert ask("sum this thread up", "thread").splitlines()[2:] == [
        "**What I did in this thread**",
        "- Run restart (for Ana, just now)",
    ]
