"""The log's search index: the words of every message that is neither private nor erased.

Triggers keep it in step with routing_message, so it needs no backup of its own. SQLite drops a
table's triggers when Django alters the table: a migration that alters Message must make them again.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_ADD = """
    INSERT INTO routing_search (rowid, text)
    SELECT new.id, new.text WHERE NOT new.private AND new.text <> '';
"""
_REMOVE = """
    INSERT INTO routing_search (routing_search, rowid, text)
    SELECT 'delete', old.id, old.text WHERE NOT old.private AND old.text <> '';
"""
SQLITE = [
    """
    CREATE VIRTUAL TABLE routing_search USING fts5(
        text, content='', tokenize='porter unicode61 remove_diacritics 2'
    )
    """,
    f"CREATE TRIGGER routing_search_insert AFTER INSERT ON routing_message BEGIN {_ADD} END",
    f"CREATE TRIGGER routing_search_delete AFTER DELETE ON routing_message BEGIN {_REMOVE} END",
    f"""
    CREATE TRIGGER routing_search_update AFTER UPDATE OF text, private ON routing_message
    BEGIN {_REMOVE} {_ADD} END
    """,
    "INSERT INTO routing_search (rowid, text)"
    " SELECT id, text FROM routing_message WHERE NOT private AND text <> ''",
]

POSTGRESQL = [
    # These three read text as FTS5 does: stems, no stop words, no accents, and "ENG-4" as two words.
    "CREATE TEXT SEARCH DICTIONARY routing_stems (TEMPLATE = snowball, LANGUAGE = english)",
    """
    CREATE TEXT SEARCH CONFIGURATION routing_words (COPY = simple);
    ALTER TEXT SEARCH CONFIGURATION routing_words
    ALTER MAPPING FOR asciiword, word WITH routing_stems
    """,
    r"""
    CREATE FUNCTION routing_plain(text) RETURNS text LANGUAGE sql IMMUTABLE
    RETURN regexp_replace(
        regexp_replace(normalize($1, NFD), '[\u0300-\u036f]', '', 'g'),
        '[[:punct:]\u2000-\u206f]', ' ', 'g'
    )
    """,
    "CREATE TABLE routing_search (message_id bigint PRIMARY KEY, words tsvector NOT NULL)",
    "CREATE INDEX routing_search_words ON routing_search USING gin (words)",
    """
    CREATE FUNCTION routing_search_follow() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF TG_OP = 'TRUNCATE' THEN
            TRUNCATE routing_search;
        ELSIF TG_OP <> 'INSERT' THEN
            DELETE FROM routing_search WHERE message_id = OLD.id;
        END IF;
        IF TG_OP IN ('INSERT', 'UPDATE') AND NOT NEW.private AND NEW.text <> '' THEN
            INSERT INTO routing_search
            VALUES (NEW.id, to_tsvector('routing_words', routing_plain(left(NEW.text, 40000))));
        END IF;
        RETURN NULL;
    END $$
    """,
    """
    CREATE TRIGGER routing_search_rows
    AFTER INSERT OR DELETE OR UPDATE OF text, private ON routing_message
    FOR EACH ROW EXECUTE FUNCTION routing_search_follow()
    """,
    """
    CREATE TRIGGER routing_search_truncate AFTER TRUNCATE ON routing_message
    EXECUTE FUNCTION routing_search_follow()
    """,
    "UPDATE routing_message SET text = text",
]

UNDO = {
    "sqlite": [
        *(f"DROP TRIGGER routing_search_{event}" for event in ("insert", "delete", "update")),
        "DROP TABLE routing_search",
    ],
    "postgresql": [
        "DROP FUNCTION routing_search_follow, routing_plain CASCADE",
        "DROP TABLE routing_search",
        "DROP TEXT SEARCH DICTIONARY routing_stems CASCADE",
    ],
}


def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in SQLITE if editor.connection.vendor == "sqlite" else POSTGRESQL:
        editor.execute(statement, params=None)


def drop(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in UNDO[editor.connection.vendor]:
        editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("routing", "0001_initial")]
    operations = [migrations.RunPython(create, drop)]
