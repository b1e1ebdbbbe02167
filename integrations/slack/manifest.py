"""The Slack app that a team creates for Relay, and the links that lead there."""

import json
from typing import Any
from urllib.parse import quote, urlencode

_HISTORY = ("channels:history", "groups:history", "im:history", "mpim:history")
# For telling whether a conversation is private, or shared with another company.
_DETAILS = ("channels:read", "groups:read", "im:read", "mpim:read")
_MESSAGES = ("message.channels", "message.groups", "message.im", "message.mpim")

BOT_SCOPES = ("chat:write", *_HISTORY, *_DETAILS, "im:write", "users:read")
# Relay connects without these. Each is listed with what it adds.
OPTIONAL_SCOPES = {
    "app_mentions:read": "hear the mention that leads someone to invite Relay into a channel",
    "files:read": "read attached logs, snippets and screenshots",
    "users:read.email": "find the same person in a tracker, for “assign it to me”",
}
USER_SCOPES = ("chat:write", *_HISTORY, *_DETAILS)
_NEWS = ("user_change", "channel_id_changed", "tokens_revoked", "app_uninstalled")
# A mention in a channel that Relay is then invited to comes only as `app_mention`.
BOT_EVENTS = ("app_mention", *_MESSAGES, *_NEWS)


def manifest(
    *, request_url: str = "", redirect_url: str = "", own_connections: bool = False
) -> dict[str, Any]:
    """With no `request_url`, the app uses Socket Mode.

    Whoever installs an app grants it its user scopes, so they are left out unless wanted.
    """
    scopes = {"bot": (*BOT_SCOPES, *OPTIONAL_SCOPES)} | (
        {"user": USER_SCOPES} if own_connections else {}
    )
    events = {"bot_events": BOT_EVENTS} | ({"user_events": _MESSAGES} if own_connections else {})
    delivery = {"request_url": request_url} if request_url else {}
    redirects = {"redirect_urls": [redirect_url]} if redirect_url and own_connections else {}
    return {
        "display_information": {
            "name": "Relay",
            "description": "Answers questions, keeps tickets and runs saved actions for your team.",
        },
        "features": {
            "bot_user": {"display_name": "Relay", "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        },
        "oauth_config": {"scopes": scopes, **redirects},
        "settings": {
            "socket_mode_enabled": not request_url,
            "token_rotation_enabled": False,
            "org_deploy_enabled": False,
            "interactivity": {"is_enabled": True, **delivery},
            "event_subscriptions": {**events, **delivery},
        },
    }


def create_app_url(app: dict[str, Any]) -> str:
    query = {"new_app": 1, "manifest_json": json.dumps(app, separators=(",", ":"))}
    return f"https://api.slack.com/apps?{urlencode(query, quote_via=quote)}"


def authorize_url(*, client_id: str, team_id: str, redirect_url: str, state: str) -> str:
    """Where a person lets Relay read and write as them."""
    query = {
        "client_id": client_id,
        "user_scope": ",".join(USER_SCOPES),
        "redirect_uri": redirect_url,
        "state": state,
        "team": team_id,
    }
    return f"https://slack.com/oauth/v2/authorize?{urlencode(query)}"
