import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.chat import plain
from integrations.clickup import webhooks as clickup
from integrations.json_body import parse_json
from integrations.linear import webhooks as linear
from integrations.plain_text import as_text
from integrations.tracker import Account, Member, Named, is_signed
from tests.fakes.clickup import FakeClickUp
from tests.fakes.linear import ORGANIZATION, FakeLinear

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module", params=[FakeLinear, FakeClickUp])
def fake(request):
    with request.param() as fake:
        fake.add_ticket("One")
        yield fake


def payload(fake, text, author=None):
    ticket = fake.tickets[0]
    return fake.comment_payload(ticket, fake.add_comment(ticket, author or fake.ana, text))


def events(fake, payload, *, late=0):
    relay = Account(
        member=Member(id=fake.relay.id, name="Helper", handle="helper"),
        organization=Named(**ORGANIZATION),
    )
    body = json.dumps(payload).encode()
    if fake.service == "clickup":
        return clickup.comment_events(body, relay=relay)
    return linear.comment_events(body, relay=relay, now=datetime.now(UTC) + timedelta(seconds=late))


def places(value):
    """Each (container, key) in a JSON value."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize(
    ("typed", "text", "mentions"),
    [
        ("@Relay close this", "@Relay close this", True),
        ("please, @helper.", "please, @Relay.", True),
        ("mail ops@relay.io or @relay-team", "mail ops@relay.io or @relay-team", False),
    ],
)
def test_a_mention_of_the_account_reads_as_relay(fake, typed, text, mentions):
    (event,) = events(fake, payload(fake, typed))

    assert (event.text, event.mentions_relay) == (text, mentions)
    assert (event.ticket_id, event.author.name) == (fake.tickets[0].id, "Ana Ruiz")


def test_relays_own_comment_is_no_event(fake):
    assert events(fake, payload(fake, "@Relay close this", fake.relay)) == []


@given(data=st.data(), junk=JSON)
def test_a_payload_with_any_part_replaced_is_read_or_refused(fake, data, junk):
    damaged = payload(fake, "@Relay close this")
    spots = list(places(damaged))
    container, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    container[key] = junk

    with suppress(ValueError):
        assert all(event.author.id != fake.relay.id for event in events(fake, damaged))


@given(suffix=st.binary(min_size=1), signature=st.text())
def test_only_the_signed_body_passes(fake, suffix, signature):
    body, headers = fake.signed({"a": 1})
    right, secret = headers[fake.signature_header], fake.webhook_secret

    assert is_signed(body, signature=right, secret=secret)
    assert not is_signed(body + suffix, signature=right, secret=secret)
    assert not is_signed(body, signature=signature, secret=secret)


@given(st.text(st.characters(codec="ascii", categories=("L", "N", "P", "S", "Zs"))))
def test_escaped_words_read_back_as_they_were_typed(text):
    assert as_text(plain(text.strip())) == text.strip()


def test_linear_reads_profile_links_and_keeps_quotes_but_refuses_replays():
    with FakeLinear() as fake:
        fake.add_ticket("One")
        sent = payload(fake, "> close this\n\nhttps://linear.app/acme/profiles/helper why\\_not?")

        assert events(fake, sent)[0].text == "> close this\n\n@Relay why_not?"
        assert events(fake, sent | {"action": "remove"})[0].happening == "deleted"
        assert events(fake, sent | {"type": "Issue"}) == []
        assert events(fake, sent | {"organizationId": "another"}) == []
        for late in (-90, 9 * 3600):
            with pytest.raises(ValueError, match="timestamp"):
                events(fake, sent, late=late)


def test_a_retry_that_keeps_its_first_timestamp_is_read(fake):
    sent = payload(fake, "@Relay close this")

    assert events(fake, sent, late=60 + 3600 + 6 * 3600) == events(fake, sent) != []


@pytest.mark.parametrize(
    "text",
    [
        "*" * 3000 + "a" + "*" * 3000,
        "*a **b " * 1300 + "c** d* " * 1300,
        "![" * 3000 + "a" + "](b)" * 3000,
        "[" * 3000 + "a" + "]" * 3000,
        "\n\n" + "> - " * 3000 + "a",
        "[a\n" * 500_000,
        "half \ud83d of \0",
    ],
    ids=["stars", "emphasis", "images", "brackets", "blocks", "huge", "unstorable"],
)
def test_a_request_is_read_whatever_follows_it(fake, text):
    (event,) = events(fake, payload(fake, f"@Relay close this {text} end"))

    assert event.text.encode().startswith(b"@Relay close this") and event.text.endswith("end")
    assert "\0" not in event.text


def test_json_that_is_nested_too_deeply_is_malformed():
    with pytest.raises(ValueError, match="nested"):
        parse_json(b"[" * 100_000 + b"]" * 100_000)
