"""Buttons and keywords declare themselves in these modules."""

from importlib import import_module

for module in (
    "routing.reports",
    "routing.pipeline.process",
    "routing.pipeline.failures",
    "routing.pipeline.learning",
    "routing.pipeline.slack",
    "routing.pipeline.tickets",
):
    import_module(module)
