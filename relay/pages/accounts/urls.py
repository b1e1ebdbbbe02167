from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path

from relay.pages.accounts import links, views

urlpatterns = [
    path("", views.home, name="home"),
    path("login/", views.Login.as_view(), name="login"),
    path("logout/", login_not_required(LogoutView.as_view()), name="logout"),
    path("password/", views.change_password, name="password"),
    path("workspaces/new/", views.new_workspace, name="new-workspace"),
    path("setup/<slug:token>/", links.setup),
    path("invite/<slug:token>/", links.invite),
    path("reset/<slug:token>/", links.reset),
]
