import integrations  # noqa: F401  It switches telemetry off, before any library loads.
