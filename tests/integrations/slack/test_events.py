import copy
import json
from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from integrations.slack import events
from tests.fakes.slack import BOT, DEV, OTHER_BOT, SHARED, TEAM
from tests.fakes.slack.world import APP

SECRET = "relay-test-secret"
BODY = b'{"type":"url_verification","challenge":"abc"}'
SIGNATURE = "v0=c3d27cb64b0da68ada053498401b0c1a42b126cfaa6bb65ac063f8ff440b4ed3"

MESSAGE = {"user": "U1", "text": "hi", "ts": "1.2", "thread_ts": "1.1", "edited": {"ts": "1.3"}}
PLACE = {"type": "message", "channel": "C1", "channel_type": "channel"}
SAMPLES = [
    {"type": "event_callback", "authorizations": [{"team_id": TEAM}], "event": event}
    for event in [
        PLACE | MESSAGE,
        PLACE | {"subtype": "message_changed", "message": MESSAGE},
        PLACE | {"subtype": "message_deleted", "deleted_ts": "1.2"},
        {"type": "tokens_revoked", "tokens": {"oauth": ["U1"], "bot": []}},
        {"type": "user_change", "user": {"id": "U1", "profile": {"real_name": "Ana"}}},
    ]
] + [
    {
        "type": "block_actions",
        "team": {"id": TEAM},
        "user": {"id": "U1"},
        "channel": {"id": "C1"},
        "actions": [{"action_id": "approve#0", "value": "4", "action_ts": "1.2"}],
    }
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("now", "change", "signed"),
    [
        (1_800_000_299, {}, True),
        (1_800_000_301, {}, False),
        (1_799_999_699, {}, False),
        (1_800_000_000, {"secret": "another"}, False),
        (1_800_000_000, {"secret": ""}, False),
        (1_800_000_000, {"timestamp": ""}, False),
        (1_800_000_000, {"timestamp": "9" * 400}, False),
        (1_800_000_000, {"signature": "v0=é"}, False),
    ],
)
def test_only_a_fresh_signature_made_with_the_secret_passes(now, change, signed):
    sent = {"secret": SECRET, "timestamp": "1800000000", "signature": SIGNATURE} | change

    with patch("slack_sdk.signature.time", return_value=float(now)):
        assert events.is_signed(BODY, **sent) is signed


def test_both_events_of_a_mention_name_the_same_message(slack):
    post = slack.write("@Relay hi", channel=SHARED)

    first, second = map(events.parse, slack.events_for(post))

    assert (first.channel, first.message, first.shared) == (SHARED, second.message, True)
    assert first.message.content.words == f"<@{BOT}> hi"


@pytest.mark.parametrize(
    ("extra", "kept"),
    [
        ({"subtype": "file_share", "files": [{"id": "F1"}]}, True),
        ({"subtype": "thread_broadcast"}, True),
        ({"subtype": "me_message"}, True),
        ({"subtype": "channel_join"}, False),
        ({"subtype": "message_replied"}, False),
        ({"subtype": "bot_message"}, False),
        ({"user": OTHER_BOT}, True),
        ({"bot_id": "B1", "app_id": "A1"}, True),
        ({"bot_id": "B1", "app_id": APP}, False),
    ],
)
def test_notices_and_relays_own_posts_are_dropped(slack, extra, kept):
    (payload,) = slack.events_for(slack.write("hi", **extra))

    assert isinstance(events.parse(payload), events.Posted) is kept


def test_edits_and_deletes_name_the_original_message(slack):
    parsed = []
    slack.hook = lambda body, _: parsed.append(events.parse(events.payload_of(body))) or 200
    root = slack.write("@Relay close ENG-1")
    reply = slack.write("thanks", thread=root)

    slack.edit(root, "@Relay close ENG-2")
    slack.delete(reply)
    slack.delete(root)

    assert [edit.message.ts for edit in parsed[:2] if edit.message.edited_ts] == [root.ts] * 2
    assert [event.model_dump() for event in parsed[2:]] == [
        events.Deleted(channel=DEV, ts=reply.ts, thread_ts=root.ts).model_dump(),
        events.Deleted(channel=DEV, ts=root.ts).model_dump(),
    ]


@given(st.binary(max_size=40) | st.binary(max_size=30).map(b"payload=".__add__))
def test_any_body_is_an_object_or_malformed(body):
    with suppress(events.Malformed):
        assert isinstance(events.payload_of(body), dict)


def test_a_deeply_nested_body_is_malformed():
    with pytest.raises(events.Malformed):
        events.payload_of(b'{"a":' + b"[" * 100_000)


@given(st.sampled_from(SAMPLES), JSON, st.data())
def test_a_payload_with_any_one_value_replaced_is_parsed_or_malformed(sample, junk, data):
    assert events.parse(sample) is not None
    payload = holder = copy.deepcopy(sample)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else [0]))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = junk

    with suppress(events.Malformed):
        received = events.payload_of(json.dumps(payload).encode())
        assert all(isinstance(team, str) for team in events.teams_of(received))
        assert isinstance(events.parse(received), events.Event | None)
