"""Which models Relay uses, and what a call to one costs."""

import re
from dataclasses import dataclass
from decimal import Decimal

HAIKU = "claude-haiku-5-5"
SONNET = "claude-sonnet-5-5"
OPUS = "claude-opus-5-5"

CACHE_WRITE_FACTOR = Decimal("1.25")
LONG_PROMPT_TOKENS = 100_000
# On the low side, so that an estimate of tokens is never too small.
CHARACTERS_PER_TOKEN = 2.5
TOKENS_PER_IMAGE = 4800
OUTPUT_TOKENS_PER_SECOND = 200


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: Decimal
    output: Decimal
    cache_read: Decimal
    long_prompt_factor: int = 1


PRICES = {
    HAIKU: Price(Decimal("0.10"), Decimal("0.50"), Decimal("0.01"), long_prompt_factor=5),
    SONNET: Price(Decimal(2), Decimal(10), Decimal("0.10")),
    OPUS: Price(Decimal(4), Decimal(20), Decimal("0.20")),
    # From a reseller's list, which gives no price for cache reads: those count at the usual tenth.
    "claude-sonnet-5-6": Price(Decimal(2), Decimal(10), Decimal("0.20")),
    "claude-haiku-4-5": Price(Decimal(1), Decimal(5), Decimal("0.10")),
    "claude-fable-5-2": Price(Decimal(8), Decimal(40), Decimal("0.20")),
}
# A model that is not listed counts against the cap at the highest known price.
HIGHEST_PRICE = max(PRICES.values(), key=lambda price: price.output)


@dataclass(frozen=True, kw_only=True)
class Usage:
    """What one call was billed for. `input_tokens` leaves out the two cached kinds."""

    model: str
    input_tokens: int
    output_tokens: int
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    estimated: bool = False  # The reply, which states the counts, did not arrive whole.

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_write_tokens + self.cache_read_tokens

    @property
    def cost(self) -> Decimal:
        """In US dollars."""
        undated = re.sub(r"-\d{8}$", "", self.model)  # A model's id may end in a date.
        price = PRICES.get(undated, HIGHEST_PRICE)
        per_million = (
            (self.input_tokens + self.cache_write_tokens * CACHE_WRITE_FACTOR) * price.input
            + self.cache_read_tokens * price.cache_read
            + self.output_tokens * price.output
        )
        factor = price.long_prompt_factor if self.prompt_tokens > LONG_PROMPT_TOKENS else 1
        return per_million * factor / 1_000_000
