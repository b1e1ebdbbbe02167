"""Slack events and clicks, on their way into the pipeline."""
