"""What a plot shows, as data, so that any drawing library can render it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, Union

import numpy as np

Dash = Literal["solid", "dashed", "dotted"]


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    x: np.ndarray
    y: np.ndarray
    colour: str
    dash: Dash = "solid"
    bold: bool = False


@dataclass(frozen=True)
class Level:
    """A horizontal line, labelled in place."""

    name: str
    y: float
    colour: str
    dash: Dash = "dashed"
    label_below: bool = False


@dataclass(frozen=True)
class Stretch:
    """A shaded range of x."""

    name: str
    low: float
    high: float
    colour: str


@dataclass(frozen=True)
class Marker:
    name: str
    x: float
    y: float
    colour: str


Mark = Union[Curve, Level, Stretch, Marker]


@dataclass(frozen=True)
class Plot:
    x_label: str
    y_label: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    marks: tuple[Mark, ...]


def steps(
    thresholds: np.ndarray, values: np.ndarray, beyond: float, x_range: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    """The exact outline of a statistic of `score >= threshold`, across `x_range`.

    Each value holds from just above the score before it up to its own; `beyond` follows the last.
    """
    edges = np.concatenate([[x_range[0]], thresholds, [x_range[1]]])
    return np.repeat(edges, 2)[1:-1], np.repeat(np.append(values, beyond), 2)
