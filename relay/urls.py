from django.contrib import admin
from django.urls import include, path

from relay.ops import health, metrics

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("metrics", metrics.metrics, name="metrics"),
    path("", include("relay.hooks.urls")),
    path("", include("relay.pages.urls")),
    path("admin/", admin.site.urls),
]
