"""The site's URLs, plus a stock Django admin list with the log's columns, filters and search."""

from django.contrib import admin
from django.urls import path

from relay import urls
from routing.models import Decision


class StockList(admin.ModelAdmin):
    list_display = [
        *("created_at", "message__text", "author", "channel"),
        *("route", "rule", "guard", "outcome", "confidence"),
    ]
    list_select_related = ["message", "author", "channel"]
    list_per_page = 50
    # Ticket and confidence are left out, as it would list every value. The URL can still set them.
    list_filter = [
        *("route", "intent", "rule", "guard", "outcome", "author", "channel"),
        *("approvals__approved_by", "action", "model", "created_at"),
    ]
    search_fields = ["message__text"]


class BareList(StockList):
    """With no list of filters to fill, which is most of the stock list's work."""

    list_filter = []

    def lookup_allowed(self, *arguments: object) -> bool:
        return True


urlpatterns = list(urls.urlpatterns)
for name, kind in ("stock", StockList), ("bare", BareList):
    site = admin.AdminSite(name)
    site.register(Decision, kind)
    urlpatterns.append(path(f"{name}/", site.urls))
