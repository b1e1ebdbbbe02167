from django.urls import include, path

AREAS = (
    *("accounts", "actions", "approvals", "learning", "log", "repos"),
    *("settings", "slack", "trackers", "trying", "workflow"),
)

urlpatterns = [path("", include(f"relay.pages.{area}.urls")) for area in AREAS]
