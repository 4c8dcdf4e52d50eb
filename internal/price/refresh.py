"""Write prices.json from the genai-prices package (https://github.com/pydantic/genai-prices, MIT).

    pip install --upgrade genai-prices && go generate ./internal/price
"""

import json
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from genai_prices import types
from genai_prices.data import providers

# Makers of models only: a reseller's price depends on a host that a model's name does not give.
SELLERS = ["openai", "anthropic", "google", "deepseek", "mistral", "x-ai", "cohere", "voyageai", "azure", "aws"]
RATES = {
    "input": "input_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "cache_write_hour": "cache_write_1h_mtok",
    "output": "output_mtok",
}


def rule(clause: Any) -> dict[str, Any]:
    ((kind, value),) = vars(clause).items()
    if isinstance(value, list):
        return {kind.rstrip("_"): [rule(inner) for inner in value]}
    if kind == "regex" and value.startswith("^(?!"):  # Go has no look-ahead
        return {"not": {"regex": "^" + value[4:-1]}}
    return {kind: value if kind == "regex" else value.lower()}


def rate_above(price: Any, tokens: int) -> float:
    if not isinstance(price, types.TieredPrices):
        return float(price)
    return float([price.base, *(tier.price for tier in price.tiers if tier.start <= tokens)][-1])


def tiers(prices: types.ModelPrice) -> list[dict[str, float]]:
    given = {ours: price for ours, theirs in RATES.items() if (price := vars(prices).get(theirs)) is not None}
    if "input" not in given:
        return []
    starts = {0} | {tier.start for price in given.values() for tier in getattr(price, "tiers", [])}
    return [{"above": start, **{name: rate_above(price, start) for name, price in given.items()}} for start in sorted(starts)]


def main() -> None:
    noon = datetime.now(UTC).replace(hour=12)
    by_id = {provider.id: provider for provider in providers}
    models = [
        json.dumps({"seller": seller, "match": rule(model.match), "tiers": tiers(model.get_prices(noon))}, separators=(",", ":"))
        for seller in SELLERS
        for model in by_id[seller].models
    ]
    source = f"genai-prices {version('genai-prices')}, MIT licence, copyright Pydantic Services Inc."
    rows = ",\n".join(models)
    text = f'{{"version":1,"date":"{noon.date()}","source":"{source}","models":[\n{rows}\n]}}\n'
    Path(__file__).with_name("prices.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
