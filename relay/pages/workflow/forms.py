import re
from typing import Any

from django import forms

from relay.pages.log.fields import FractionField
from relay.pages.merging import MergingForm
from routing.models import Workspace

_DECIMAL_COMMA = re.compile(r"\d*,\d{1,2}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class ThresholdForm(MergingForm, forms.Form):
    threshold = FractionField(label="Ask when unsure")


class DollarsField(forms.DecimalField):
    """An amount such as "20", "$20", "7,50" or "1,000"."""

    widget = forms.TextInput(attrs={"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        text = re.sub(r"us\$|usd|\$|\s", "", str(value or "").lower())
        if _DECIMAL_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        elif _THOUSANDS.fullmatch(text):
            text = text.replace(",", "")
        return super().to_python(text)


class LimitsForm(MergingForm, forms.ModelForm):
    class Meta:
        model = Workspace
        fields = ["approval_hours", "needs_second_person", "retention_days", "daily_spend_cap"]
        field_classes = {"daily_spend_cap": DollarsField}
        help_texts = {
            "approval_hours": "For requests made from now on. Nothing runs once it has expired.",
            "needs_second_person": (
                "Nobody approves their own request, as long as there is another approver."
            ),
            "retention_days": (
                "Older messages, and all text that derives from them, are erased for good within"
                " the hour. Their decisions stay."
            ),
            "daily_spend_cap": (
                "At the cap, the built-in model takes over from Claude until midnight UTC."
            ),
        }
