import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.git import secrecy

ASSIGNED = {
    "settings.py": [
        'DB_PASSWORD = "hunter2"',
        'RESET_PASSWORD = "Try hunter2"',
        'ACCESS_TOKEN = "access_token_hunter2"',
        "SECRET_KEY: str = 'a hunter2 b'",
        """{"password": "it's \\" hunter2", "user": "app"}""",
        'connect(user="app", passwd="hunter2")',
        'config["api_key"] = b"hunter2"',
        'os.environ.get("DB_PASSWORD", "hunter2")',
        'if password == "hunter2":',
        'STRIPE_KEY = "abcdefhunter2"',
        'DSN = "Server=db;Password=hunter2;Encrypt=true"',
    ],
    "db.js": ["const pw = process.env.DB_PASS || 'hunter2'", "{ clientSecret: `hunter2` }"],
    "db.php": ["'password' => 'hunter2',"],
    "db.go": ['password := "hunter2"'],
    "compose.yml": [
        "  POSTGRES_PASSWORD: a hunter2 b",
        "  - MYSQL_PWD=hunter2",
        "  DB_PASSWORD: ${DB_PASSWORD:-hunter2}",
        "- name: DB_PASSWORD\n  value: hunter2",
    ],
    "app.properties": ["spring.datasource.password = hunter2\r\n"],
    "pom.xml": ["<password>hunter2</password>"],
    "Dockerfile": ["ENV DB_PASSWORD hunter2", "RUN mysql --password hunter2"],
    "init.sql": ["CREATE USER app WITH PASSWORD 'hunter2';"],
    "README.md": ["The admin **password:** hunter2"],
}
INNOCENT = {
    "login.py": [
        'password = request.POST["password"]',
        "login(user=user, password=password)",
        "password: str",
        'password = ""',
        'print("Password: " + hidden + "!")',
        'fields = ("password", "email")',
        'PASSWORD_HASHER = "argon2"',
        'names = ["USER", "PASSWORD", "HOST"]',
        'key = "user_id"',
        'token = "("',
        'bypass = "cache"',
        'ACCESS_TOKEN = "access_token"',
        'API_KEY = "X-Api-Key"',
        '"forgotPassword": "Forgot it?",',
        '"confirmPassword": "Type it again"',
        'resetPassword = "/account/reset"',
        '"password": "Password"',
        '"password": "Enter your password"',
    ],
    "ci.yml": ["password: ${{ secrets.PASSWORD }}", "id-token: write", "use_password: true"],
}


def each(lines):
    return [(path, line) for path in lines for line in lines[path]]


@pytest.mark.parametrize(("path", "line"), each(ASSIGNED))
def test_a_value_with_a_secrets_name_is_hidden(path, line):
    masked = secrecy.mask(line, path)
    assert ("hunter2" in masked, masked.count(secrecy.MASK)) == (False, 1)


@pytest.mark.parametrize(("path", "line"), each(INNOCENT))
def test_code_that_only_handles_passwords_stays_readable(path, line):
    assert secrecy.mask(line, path) == line


@pytest.mark.parametrize("value", ["password", "Correct horse battery staple", "Letmein!"])
def test_a_password_made_of_words_is_still_one(value):
    assert secrecy.MASK in secrecy.mask(f'password = "{value}"', "settings.py")


def test_reads_searches_and_diffs_all_hide_it(snapshot_of):
    before = snapshot_of({"a.py": ""})
    after = snapshot_of({"a.py": "password = ask()\nsecret = 'hunter2'", "b.ini": "secret=hunter2"})
    hits = "\n".join(hit.text for hit in after.search(["secret", "password"]))
    for shown in after.read("a.py") + after.read("b.ini"), after.diff(before), hits:
        assert ("hunter2" in shown, "password = ask()" in shown) == (False, True)


PIECES = ["password", "name: ", "value: ", "=", ": ", '"', "\\", "\n", ">", "</", ";", "x"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_hiding_keeps_line_numbers(content):
    assert secrecy.mask(content).count("\n") == content.count("\n")
