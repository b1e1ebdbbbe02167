from django.urls import path

from relay.pages.trying import views

urlpatterns = [
    path("w/<slug:slug>/try/", views.page, name="try"),
    path("w/<slug:slug>/try/tap/", views.tap, name="try-tap"),
    path("w/<slug:slug>/try/new/", views.new_thread, name="try-new"),
]
