from unittest.mock import patch

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from integrations.code_index import CodeIndex, chunks, search, search_unindexed, words
from integrations.git import Mirror, Remote, Snapshot
from tests.support.repos import Origin

GUIDE = "# Badges\n\nA badge shows the state of a project on any page.\n"
FILES = {
    "billing/totals.py": "def tax_for(line):\n    return line.price * RATE\n",
    "billing/invoice.py": "from billing.totals import tax_for\n" + "print(tax_for(1))\n" * 9,
    "tests/test_totals.py": "def test_tax_for():\n    assert tax_for(1)\n",
    "parser.py": "def syntax_error(): ...\n",
    "web/cart.js": "export function validateCoupon(code) {}\n",
    "package-lock.json": '{"coupon": "validate"}\n',
    "deploy/Dockerfile": "FROM scratch\n",
    "docs/badges.md": GUIDE,
    "docs/badges.html": f"<p>{GUIDE}</p>",
    "docs/v1/badges.md": f"{GUIDE}\n",
    "orders.csv": "walrus,1\n" * 20_000,
    ".env": "NARWHAL=1\n",
    "key.txt": f"narwhal\n-----BEGIN PRIVATE KEY-----\n{'A' * 64}\n",
    "settings.py": 'DB_PASSWORD = "narwhal99"\n',
}


class Indexed:
    def __init__(self, folder):
        self.origin, self.directory = Origin(folder / "origin"), folder / "index"
        self.mirror = Mirror(folder / "mirror", Remote(str(self.origin.path)))
        self.index = CodeIndex(self.directory)
        self.index.update(self.commit(FILES))

    def commit(self, files):
        self.origin.commit(files)
        self.mirror.refresh()
        return self.mirror.at()

    def find(self, question):
        return [file.path for file in search(CodeIndex(self.directory), question, limit=5)]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Indexed(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def changing(tmp_path):
    return Indexed(tmp_path)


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
def test_the_file_that_was_meant_comes_first(shop, question, best):
    assert shop.find(question)[0] == best


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("how can I run the tests on my laptop?", "README.md"),
        ("who calls drain_queue?", "jobs/cron.py"),
        ("where is MAX_JOBS defined?", "jobs/limits.py"),
    ],
)
def test_a_question_can_say_which_kind_of_file_it_is_after(tmp_path, question, best):
    origin = Origin(tmp_path / "origin.git")
    origin.commit(
        {
            "README.md": "# Shop\n\nSells things.\n\n## Tests\n\nRun `make test`.\n",
            "jobs/limits.py": "class Limits:\n    MAX_JOBS = 5\n",
            "jobs/max.py": "def max_job_size(jobs):\n    return max(jobs) or MAX_JOB_SIZE\n",
            "jobs/calls.py": "def call_queue(calls):\n    return queue(calls) or drain(calls)\n",
            "jobs/cron.py": "import time\n\ntime.sleep(5)\ndrain_queue()\n",
            "tests/test_run.py": "def test_run():\n    assert run(tests)\n",
        }
    )
    mirror = Mirror(tmp_path / "mirror.git", Remote(str(origin.path)))
    mirror.refresh()
    index = CodeIndex()
    index.update(mirror.at())
    assert search(index, question, limit=1)[0].path == best


def test_the_index_knows_which_words_it_lacks(shop):
    asked = ["coupons", "walrus", "tax_for", "coupon_tax", "the"]
    assert list(filter(shop.index.lacks, asked)) == ["walrus", "coupon_tax"]


def test_parts_of_other_words_generated_files_and_data_do_not_match(shop):
    assert {"parser.py", "package-lock.json"}.isdisjoint(shop.find("tax") + shop.find("coupon"))
    assert shop.find("walrus") == []


def test_copies_of_a_page_count_once(shop):
    assert len(shop.find("badges")) == 1


def test_secret_files_and_masked_values_are_not_in_the_index(shop):
    assert shop.find("narwhal") == []
    [file] = search(shop.index, "db password", limit=5)
    assert file.best_lines("password") == [(1, 'DB_PASSWORD = "[secret hidden by Relay]"')]


def test_search_works_before_there_is_an_index(shop):
    def find(question):
        return [file.path for file in search_unindexed(shop.mirror.at(), question, limit=1)]

    assert (find("how are coupons validated?"), find("narwhal walrus")) == (["web/cart.js"], [])


@given(st.text(max_size=40) | st.sampled_from(['"a b" OR (', "tax " * 5000, "`tax tax`"]))
def test_any_text_is_only_words_to_look_for(shop, text):
    assert {file.path for file in search(shop.index, text, limit=3, rerank=False)} <= set(FILES)


def test_a_commit_costs_only_the_files_that_it_changed(changing):
    after = changing.commit({"web/cart.js": None, "parser.py": "def refund(): ...", "a.py": "tax"})
    with patch.object(chunks, "split", wraps=chunks.split) as split:
        assert changing.index.update(after)
    assert split.call_count == 2
    found = [changing.find(word) for word in ("coupon", "syntax", "refund")]
    assert found == [[], [], ["parser.py"]]


def test_an_update_that_is_too_large_or_under_way_is_left(changing):
    before, after = changing.index.commit, changing.commit({"a.py": "x" * 100})
    assert not changing.index.update(after, max_bytes=99)
    with FileLock(changing.directory / "busy"):
        assert not changing.index.update(after)
    assert changing.index.commit == before


def test_an_interrupted_update_leaves_the_old_index_whole(changing):
    after = changing.commit({"web/cart.js": "refund"})
    with patch.object(Snapshot, "read_many", side_effect=OSError), pytest.raises(OSError):
        changing.index.update(after)
    assert changing.find("coupon") == ["web/cart.js"]
    assert changing.index.update(after)
    assert changing.find("refund") == ["web/cart.js"]


def test_a_damaged_index_is_built_again(changing):
    next(changing.directory.glob("*/chunks/meta.json")).write_text("{")
    assert CodeIndex(changing.directory).update(changing.mirror.at())
    assert changing.find("coupon") == ["web/cart.js"]


@pytest.mark.parametrize(
    "line",
    [
        "    async def total(self):",
        "export default class total extends Base {",
        "export const total = async (cart) => {",
        "  total(cart: Cart): number {",
        "func (c *Cart) total() int {",
        "type total struct {",
        "pub(crate) fn total<T>(cart: T) -> u32 {",
        "    public static List<Line> total(Cart cart) {",
        "    override fun total(): Int {",
        "  def self.total?",
        "static int *total(struct cart *c)",
        "    public function total($cart)",
        "CREATE TABLE IF NOT EXISTS total (",
        "total = 3",
    ],
)
def test_definitions_are_known_in_the_common_languages(line):
    assert chunks.defined_on(line) == "total"


@pytest.mark.parametrize(
    "line",
    [
        "    MAX_SIZE = 5",
        "    MAX_SIZE: Final[int] = 5",
        "export const MAX_SIZE = 5;",
        "  static readonly MAX_SIZE: number = 5;",
        "    private static final int MAX_SIZE = 5;",
        "    static final List<String> MAX_SIZE = List.of();",
        "    public const int MaxSize = 5;",
        "    const val MAX_SIZE = 5",
        "    static let MAX_SIZE = 5",
        "const MaxSize = 5",
        "pub const MAX_SIZE: usize = 5;",
        "  MAX_SIZE = 5.megabytes",
        "    public const MAX_SIZE = 5;",
        "constexpr int MAX_SIZE = 5;",
        "#define MAX_SIZE 5",
        "export MAX_SIZE=5",
    ],
)
def test_constants_are_known_in_the_common_languages(line):
    [chunk] = chunks.split(line, is_page=False)
    assert [words.whole_name(name) for name in chunk.defines] == ["maxsize"]


@pytest.mark.parametrize(
    "line",
    [
        "  if (total) {",
        "    return total(cart)",
        "class of goods is",
        "    if MAX_SIZE == 5:",
        "    size = MAX_SIZE",
        "    MAX_SIZE => 5,",
    ],
)
def test_a_use_is_no_definition(line):
    assert chunks.defined_on(line) == ""


@given(
    st.lists(st.sampled_from(["def a():", "  def b():", "@x", "", "# c", "====", "y"])),
    st.booleans(),
)
def test_every_line_is_in_one_chunk_under_its_own_number(lines, is_page):
    numbered = [
        row
        for chunk in chunks.split("\n".join(lines), is_page=is_page)
        for row in enumerate(chunk.text.split("\n"), chunk.first)
    ]
    assert [row for row in numbered if row[1]] == [row for row in enumerate(lines, 1) if row[1]]


def test_forms_of_a_word_meet():
    assert words.terms("PasswordHasher parseURLs café") == words.terms(
        "passwords hashed parser url cafe"
    )


def test_a_word_in_mixed_case_is_not_lacking_in_lower_case(shop):
    assert not shop.index.lacks("validatecoupon")
    assert shop.find("validatecoupon") == ["web/cart.js"]
