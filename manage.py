#!/usr/bin/env python
"""The `relay` command, for a checkout."""

from relay.cli import main

if __name__ == "__main__":
    main()
