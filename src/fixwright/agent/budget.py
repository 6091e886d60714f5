"""What a run has spent, at list prices, and what it can still afford."""

import re
from collections.abc import Mapping

from fixwright.values.state import Usage

# USD per million tokens of the dearest Claude model, which an unknown one is taken to cost.
DEAREST = {
    "input_tokens": 15,
    "cache_creation_input_tokens": 18.75,
    "hour_cache_tokens": 11.25,  # on top of that
    "cache_read_input_tokens": 1.5,
    "output_tokens": 75,
}
_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def prompt_tokens(usage: Mapping[str, int]) -> int:
    return sum(usage.get(kind, 0) for kind in _INPUTS)


def _dearest(usage: Mapping[str, int]) -> float:
    return sum(usage.get(kind, 0) * rate for kind, rate in DEAREST.items()) / 1e6


def price(model: str, usage: Mapping[str, int]) -> float:
    import genai_prices

    counted = genai_prices.Usage(
        input_tokens=prompt_tokens(usage),
        cache_write_tokens=usage.get("cache_creation_input_tokens", 0),
        cache_write_1h_tokens=usage.get("hour_cache_tokens", 0),
        cache_read_tokens=usage.get("cache_read_input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
    )
    name = re.sub(r"^.*?(?=claude-)|(?:@.*|-v\d+(?::\d+)?)$", "", model)  # less a cloud's prefix and suffix
    try:
        return float(genai_prices.calc_price(counted, name, provider_id="anthropic").total_price)
    except LookupError:
        return _dearest(usage)


def worst_case(prompt: int, output: int) -> dict[str, int]:
    """Nothing is read from the cache, and the answer is as long as it may be."""
    return {"cache_creation_input_tokens": prompt, "output_tokens": output}


class Budget:
    def __init__(self, model: str, limit: float, setting: str = "max_cost_usd") -> None:
        self.model, self.limit, self.setting, self.usage = model, limit, setting, Usage()
        self.caches_for_an_hour = False

    def affordable_output(self, prompt: int, wanted: int) -> int:
        """The largest `max_tokens`, up to `wanted`, whose worst case stays under the ceiling."""
        left = self.limit - self.usage.cost_usd
        if _dearest(self._billed(worst_case(prompt, wanted))) <= left:
            return wanted  # whatever the model, so the first request need not wait for the price list
        fixed = price(self.model, self._billed(worst_case(prompt, 0)))
        each = (price(self.model, self._billed(worst_case(prompt, wanted))) - fixed) / wanted
        return max(0, min(wanted, int((left - fixed) / each)))

    def charge(self, usage: Mapping[str, int], turns: int = 1) -> None:
        self.usage = Usage(
            self.usage.turns + turns,
            self.usage.input_tokens + prompt_tokens(usage),
            self.usage.cached_tokens + usage.get("cache_read_input_tokens", 0),
            self.usage.output_tokens + usage.get("output_tokens", 0),
            self.usage.cost_usd + (price(self.model, self._billed(usage)) if usage else 0),
        )

    def _billed(self, usage: Mapping[str, int]) -> Mapping[str, int]:
        if not self.caches_for_an_hour:
            return usage
        return {**usage, "hour_cache_tokens": usage.get("cache_creation_input_tokens", 0)}
