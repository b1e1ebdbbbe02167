"""Forms that edit stored settings, and never undo what was changed while their page was open."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString

SNAPSHOT = "snapshot"
CONFLICT = (
    "Someone else changed this while you had the page open, so nothing was saved."
    " Reload to see their value, or save again to replace it with yours."
)


class MergingForm(forms.BaseForm):
    """Takes from a post only what the user changed, and refuses what someone else changed too.

    Its `initial` must be the stored values. `{{ form }}` renders `snapshot`; a template that lays
    the fields out by hand adds `{{ form.snapshot }}`.
    """

    def snapshot(self) -> SafeString:
        """A hidden input that tells the next post what this page showed."""
        digests = {name: _digest(value) for name, value in self.stored_values().items()}
        return format_html(
            '<input type="hidden" name="{}" value="{}">', SNAPSHOT, urlencode(digests)
        )

    def stored_values(self) -> dict[str, Any]:
        return {
            name: _comparable(field.prepare_value(self[name].initial))
            for name, field in self.fields.items()
            if not field.disabled
        }

    def is_untouched(self, name: str, posted: Any) -> bool:
        return self._shown(name) == _digest(posted)

    def is_conflict(self, name: str, posted: Any) -> bool:
        stored = self.stored_values()[name]
        return posted != stored and self._shown(name) not in (
            None,
            _digest(posted),
            _digest(stored),
        )

    def full_clean(self) -> None:
        conflicts = self._merge() if SNAPSHOT in self.data else []
        super().full_clean()
        for name in conflicts:
            self.add_error(name, CONFLICT)

    def changed_values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def _merge(self) -> list[str]:
        """Put the stored value in each field that the user left alone. Returns the conflicts."""
        assert isinstance(self.data, QueryDict)
        merged, conflicts = self.data.copy(), []
        for name, stored in self.stored_values().items():
            if name not in self.fields:
                continue
            posted = _comparable(self[name].data)
            if self.is_untouched(name, posted):
                merged.setlist(self.add_prefix(name), stored)
            elif self.is_conflict(name, posted):
                conflicts.append(name)
        self.data = merged
        return conflicts

    def _shown(self, name: str) -> str | None:
        return QueryDict(self.data.get(SNAPSHOT, "")).get(name)


def _comparable(value: Any) -> list[str]:
    """One spelling for a value, whether it was stored or posted, which its widget can read back."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    values = value if several else [value]
    return sorted(str(one).replace("\r\n", "\n") for one in values if one not in (None, ""))


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
