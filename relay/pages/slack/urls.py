from django.urls import path

from relay.pages.slack import app, own, signin

urlpatterns = [
    path("w/<slug:slug>/settings/slack/", app.connection, name="slack"),
    path("w/<slug:slug>/settings/slack/progress/", app.progress, name="slack-progress"),
    path("w/<slug:slug>/settings/slack/disconnect/", app.disconnect, name="slack-disconnect"),
    path("w/<slug:slug>/settings/slack/people/", app.people, name="slack-people"),
    path("w/<slug:slug>/me/slack/", own.account, name="own-slack"),
    path("w/<slug:slug>/me/slack/oauth/", own.oauth, name="own-slack-oauth"),
    path("w/<slug:slug>/me/slack/disconnect/", own.disconnect, name="own-slack-disconnect"),
    path("signin/<str:token>/", signin.follow, name="signin"),
]
