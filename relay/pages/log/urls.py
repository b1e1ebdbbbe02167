from django.urls import path

from relay.pages.log import decision, overview, views

urlpatterns = [
    path("w/<slug:slug>/overview/", overview.overview, name="overview"),
    path("w/<slug:slug>/log/", views.log, name="log"),
    path("w/<slug:slug>/log/export/", views.download, name="log-export"),
    path("w/<slug:slug>/log/<int:pk>/", decision.show, name="decision"),
    path("w/<slug:slug>/log/<int:pk>/reveal/", decision.reveal, name="decision-reveal"),
    path("w/<slug:slug>/log/<int:pk>/flag/", decision.flag, name="decision-flag"),
    path("w/<slug:slug>/log/<int:pk>/resolve/", decision.resolve, name="decision-resolve"),
]
