"""How well the built-in reader understands, beside semantic-router."""
