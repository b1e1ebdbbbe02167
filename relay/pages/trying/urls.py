from django.urls import path

from relay.pages.trying import history, sample_day, views

urlpatterns = [
    path("w/<slug:slug>/try/", views.page, name="try"),
    path("w/<slug:slug>/try/<int:pk>/", views.page, name="try-thread"),
    path("w/<slug:slug>/try/<int:pk>/tap/", views.tap, name="try-tap"),
    path("w/<slug:slug>/try/new/", views.new_thread, name="try-new"),
    path("w/<slug:slug>/try/threads/", history.threads, name="try-threads"),
    path("w/<slug:slug>/me/requests/", history.requests, name="my-requests"),
    path("w/<slug:slug>/sample-day/", sample_day.sample_day, name="sample-day"),
]
