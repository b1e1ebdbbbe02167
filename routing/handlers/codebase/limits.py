"""Claude is not held to a schema's lengths, and one long field must not void a paid reply."""

from pydantic import AfterValidator

CUT = "… (cut short)"


def shortened(limit: int) -> AfterValidator:
    return AfterValidator(
        lambda text: text if len(text) <= limit else text[: limit - len(CUT)] + CUT
    )
