"""Makes the built-in model. `make train` runs it; it is not in the wheel."""
