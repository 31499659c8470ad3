"""Sizes beyond any real use. They are refused at once, before memory or time runs out."""

from __future__ import annotations

from typing import NamedTuple

from .feedback import EvaluatorError


class Limit(NamedTuple):
    most: int
    what: str

    def check(self, count: int, owner: str) -> None:
        if count > self.most:
            raise EvaluatorError(
                f"There are {count:,} {self.what} in {owner}, and the limit is {self.most:,}."
            )


# A global map of 30 arc-seconds has 933 million.
CELLS = Limit(20_000_000_000, "cells")
SIDE = Limit(2_000_000, "cells along one side")
# A file block is decoded whole.
BLOCK_CELLS = Limit(1_000_000_000, "cells in one storage block")
DRAWS = Limit(10_000, "bands")
SITES = Limit(10_000_000, "records")
GROUPS = Limit(100_000, "different names")
