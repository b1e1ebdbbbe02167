from django.urls import path

from relay.pages.learning import views

_PAGE = "w/<slug:slug>/settings/learning/"

urlpatterns = [
    path(_PAGE, views.page, name="learning"),
    path(f"{_PAGE}draft/", views.draft, name="learning-draft"),
    path(f"{_PAGE}retrain/", views.retrain, name="learning-retrain"),
    path(f"{_PAGE}discard/", views.discard, name="learning-discard"),
    path(f"{_PAGE}versions/<int:version>/use/", views.use, name="learning-use"),
    path("w/<slug:slug>/log/<int:pk>/correct/", views.correct, name="correct"),
    path("w/<slug:slug>/log/<int:pk>/correct/review/", views.review, name="correction-review"),
]
