from django.urls import include, path

from relay.pages.settings import connections, general, github_login, people, records

settings = [
    path("", general.general, name="general"),
    path("channels/", general.channels, name="channels"),
    path("channels/<int:pk>/", general.channel, name="channel"),
    path("connections/", connections.index, name="connections"),
    path("connections/live/", connections.live_check, name="connections-live"),
    path("connections/<slug:name>/", connections.edit),
    path("connections/<int:pk>/test/", connections.probe, name="connection-test"),
    path("members/", people.index, name="members"),
    path("members/<int:pk>/", people.edit, name="member"),
    path("members/invite/", people.invite, name="invite"),
    path("members/links/<int:pk>/revoke/", people.revoke, name="link-revoke"),
    path("history/", records.history, name="history"),
    path("jobs/", records.stuck, name="jobs"),
    path("jobs/<int:pk>/retry/", records.retry_or_discard, name="job-retry"),
]

urlpatterns = [
    path("w/<slug:slug>/", general.landing, name="workspace"),
    path("w/<slug:slug>/me/", connections.mine, name="me"),
    path("w/<slug:slug>/me/github/", github_login.edit, name="github-login"),
    path("w/<slug:slug>/notices/<int:pk>/dismiss/", general.dismiss_notice),
    path("w/<slug:slug>/settings/", include(settings)),
]
