from django.urls import path

from relay.pages.actions import runs, settings

urlpatterns = [
    path("w/<slug:slug>/runs/", runs.index, name="runs"),
    path("w/<slug:slug>/runs/<int:pk>/", runs.detail, name="run"),
    path("w/<slug:slug>/runs/<int:pk>/cancel/", runs.cancel, name="run-cancel"),
    path("w/<slug:slug>/runs/<int:pk>/resolve/", runs.resolve_outcome, name="run-resolve"),
    path("w/<slug:slug>/settings/actions/", settings.index, name="actions"),
    path("w/<slug:slug>/settings/actions/new/", settings.add, name="action-add"),
    path("w/<slug:slug>/settings/actions/<int:pk>/", settings.edit, name="action"),
    path("w/<slug:slug>/settings/actions/<int:pk>/remove/", settings.remove, name="action-remove"),
]
