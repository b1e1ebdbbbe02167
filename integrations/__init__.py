"""Clients for outside services and programs, in plain typed Python."""

import os

# Libraries read these as they load, and Relay imports this package before any of them.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",  # ONNX Runtime would report to Microsoft, and store a device id.
    HF_HUB_DISABLE_TELEMETRY="1",
)
# The model files are public, so the Hub need not learn of an account that is signed in here.
os.environ.setdefault("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
