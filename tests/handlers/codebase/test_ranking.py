import pytest

from integrations.git import Mirror, Remote
from routing.handlers.codebase import ranking, terms
from tests.support.repos import Origin

FILES = {
    "billing/totals.py": "def tax_for(line):\n    return line.price * RATE\n",
    "billing/invoice.py": "from billing.totals import tax_for\n" + "print(tax_for(1))\n" * 9,
    "tests/test_totals.py": "def test_tax_for():\n    assert tax_for(1)\n",
    "parser.py": "def syntax_error(): ...\n",
    "web/cart.js": "export function validateCoupon(code) {}\n",
    "package-lock.json": '{"coupon": "validate"}\n',
    "deploy/Dockerfile": "FROM scratch\n",
}


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    Origin(folder / "origin").commit(FILES)
    mirror = Mirror(folder / "mirror", Remote(str(folder / "origin")))
    mirror.refresh()
    return lambda text: [file.path for file in ranking.rank(mirror.at(), terms.of(text), limit=5)]


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("where is tax_for defined?", "billing/totals.py"),
        ("Where’s `tax_for()`?", "billing/totals.py"),
        ("which tests cover tax?", "tests/test_totals.py"),
        ("how are coupons validated?", "web/cart.js"),
        ("where is the dockerfile", "deploy/Dockerfile"),
    ],
)
def test_the_file_that_was_meant_comes_first(find, question, best):
    assert find(question)[0] == best


def test_parts_of_other_words_and_generated_files_do_not_match(find):
    assert {"parser.py", "package-lock.json"}.isdisjoint(find("tax") + find("coupon"))


def test_terms_leave_out_filler_mentions_links_and_ticket_ids():
    text = "@Relay how do we retry “payment failed” for ENG-4? https://example.com/a"
    assert list(terms.of(text)) == ["payment failed", "retr", "payment", "fail"]
