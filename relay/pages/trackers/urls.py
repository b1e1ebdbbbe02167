from django.urls import path

from relay.pages.access import ADMIN, requires
from relay.pages.trackers import connections, sample

SHARED = "w/<slug:slug>/settings/trackers/<str:service>/"
OWN = "w/<slug:slug>/me/trackers/<str:service>/"
# The workspace's connection and a member's own are set up on the same pages.
PAGES = (
    ("", "tracker", connections.connect),
    ("confirm/", "tracker-confirm", connections.confirm),
    ("areas/", "tracker-areas", connections.areas),
    ("disconnect/", "tracker-disconnect", connections.disconnect),
)

urlpatterns = [
    *(
        path(SHARED + part, requires(ADMIN)(view), {"own": False}, name=name)
        for part, name, view in PAGES
    ),
    *(
        path(OWN + part, requires()(view), {"own": True}, name=f"own-{name}")
        for part, name, view in PAGES
    ),
    path(f"{SHARED}comments/", connections.switch_comments, name="tracker-comments"),
    path("w/<slug:slug>/me/trackers/", connections.own_trackers, name="own-trackers"),
    path("w/<slug:slug>/tickets/", sample.tickets, name="sample-tickets"),
]
