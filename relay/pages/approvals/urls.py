from django.urls import path

from relay.pages.approvals import views

urlpatterns = [
    path("w/<slug:slug>/approvals/", views.index, name="approvals"),
    path("w/<slug:slug>/approvals/count/", views.count, name="approvals-count"),
    path("w/<slug:slug>/approvals/<int:pk>/", views.detail, name="approval"),
    path("w/<slug:slug>/effects/<int:pk>/resolve/", views.resolve_outcome, name="effect-resolve"),
]
