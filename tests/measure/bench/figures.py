# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""The benchmark's printed rows, and the JSON object that ends them."""

import json
import statistics


class Figures:
    def __init__(self, **facts):
        self.values = facts

    def heading(self, text):
        print(f"\n{text}", flush=True)

    def spread(self, key, title, samples):
        """Prints the median, and the range of the middle half (of all, if they are few)."""
        low, high = min(samples), max(samples)
        if len(samples) >= 8:
            low, _, high = statistics.quantiles(samples)
        self.values[f"{key}_range"] = round(low, 2), round(high, 2)
        return self.row(key, title, statistics.median(samples), f"({low:.2f} to {high:.2f})")

    def row(self, key, title, value, remark=""):
        digits = 3 if 0 < value < 0.1 else 2
        print(f"  {title:<58}{value:>9.{digits}f}  {remark}".rstrip(), flush=True)
        self.values[key] = round(value, digits)
        return value

    def target(self, key, title, value, least=None, most=None):
        met = value >= least if most is None else value <= most
        wanted = f"{least} or more" if most is None else f"{most} or less"
        self.row(key, title, value, f"target {wanted}: {'met' if met else 'MISSED'}")

    def finish(self):
        print(f"\n{json.dumps(self.values)}")
