from django.urls import path

from relay.pages.repos import views

urlpatterns = [
    path("w/<slug:slug>/settings/repos/", views.index, name="repos"),
    path("w/<slug:slug>/settings/repos/new/", views.add, name="repo-add"),
    path("w/<slug:slug>/settings/repos/<int:pk>/", views.edit, name="repo"),
    path("w/<slug:slug>/settings/repos/<int:pk>/fetch/", views.fetch, name="repo-fetch"),
    path("w/<slug:slug>/settings/repos/<int:pk>/remove/", views.remove, name="repo-remove"),
]
