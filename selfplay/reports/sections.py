"""What a report holds, whether it becomes a page or a picture."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass

from matplotlib.figure import Figure, FigureBase

WIDTH, DPI = 11.0, 130  # in inches, and dots to the inch


@dataclass(frozen=True)
class Section:
    title: str
    caption: str
    height: float
    draw: Callable[[FigureBase], None]


@dataclass(frozen=True)
class Contents:
    title: str
    table: list[list[str]]
    notes: list[str]
    shared_settings: dict[str, str]
    sections: list[Section]


def as_png(height: float, draw: Callable[[FigureBase], None]) -> bytes:
    figure, png = Figure(figsize=(WIDTH, height), layout="constrained"), io.BytesIO()
    draw(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a letter that the font lacks becomes a box
        figure.savefig(png, format="png", dpi=DPI)
    return png.getvalue()
