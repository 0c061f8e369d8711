"""Lays out a small scatter or line chart, for a template to draw as SVG."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

WIDTH, HEIGHT = 560, 340
LEFT, RIGHT, TOP, BOTTOM = 52, 150, 16, 44
_LINE_HEIGHT = 13


class Point(NamedTuple):
    x: float
    y: float
    label: str = ""
    label_y: float = 0.0
    heat: float | None = None  # from 0 to 1; such a point is a tile, with its label inside


class Chart(NamedTuple):
    points: list[Point]  # in pixels
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def lay_out(points: Sequence[Point]) -> Chart:
    xs, x_ticks = _axis([point.x for point in points], LEFT, WIDTH - RIGHT)
    ys, y_ticks = _axis([point.y for point in points], HEIGHT - BOTTOM, TOP)
    placed = [point._replace(x=x, y=y, label_y=y) for x, y, point in zip(xs, ys, points, strict=True)]
    free = 0.0
    for n in sorted((n for n, point in enumerate(placed) if point.label), key=lambda n: placed[n].y):
        placed[n] = placed[n]._replace(label_y=max(placed[n].y, free))  # labels never share a line
        free = placed[n].label_y + _LINE_HEIGHT
    return Chart(placed, x_ticks, y_ticks)


def _axis(values: Sequence[float], start: float, end: float) -> tuple[list[float], list[tuple[float, str]]]:
    low, high = min(values, default=0), max(values, default=1)
    rough = (high - low or 1) / 5
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10 ** floor(log10(rough))) >= rough)
    first, last = floor(low / step), max(ceil(high / step), floor(low / step) + 1)

    def pixel(value: float) -> float:
        return round(float(start + (end - start) * (value / step - first) / (last - first)), 1)

    return list(map(pixel, values)), [(pixel(n * step), f"{n * step:g}") for n in range(first, last + 1)]
