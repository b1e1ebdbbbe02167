from django.urls import path

from relay.pages.workflow import views

urlpatterns = [path("w/<slug:slug>/settings/workflow/", views.workflow, name="workflow")]
