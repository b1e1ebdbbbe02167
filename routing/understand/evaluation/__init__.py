"""Scoring a reader on labelled messages."""
