"""Strength and loss, against training and against time."""

import functools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from selfplay.charts import COLOURS, as_plain_text, tidy
from selfplay.reports.groups import FEWEST_FOR_BAND, Group
from selfplay.reports.sections import Section

DASHES = ("-", "--", ":", "-.")
LETTERS_ACROSS, LEGEND_ROW_INCHES = 120, 0.25
LOG_SCALE_RATIO = 100  # losses that span more than this get a logarithmic axis
TIME_UNITS = (("hours", 3600), ("minutes", 60), ("seconds", 1))


def style(number: int) -> dict[str, Any]:
    """A look of its own for each of many lines."""
    dashes, colour = divmod(number, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": DASHES[dashes % len(DASHES)]}


def count_along(axes: Axes, what: str) -> None:
    axes.set_xlabel(f"{what} of training")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def curve_section(groups: list[Group]) -> Section:
    labels = [as_plain_text(group.label) for group in groups]
    columns = min(max(LETTERS_ACROSS // (max(map(len, labels)) + 10), 1), len(labels))
    height = 6.4 + LEGEND_ROW_INCHES * -(-len(labels) // columns)
    seeds = {len(group.counted) for group in groups}
    caption = "A band is a 95% interval."
    if 1 in seeds:
        caption += " For one run, it is that of each measurement."
    if max(seeds) > 1:
        caption += " For several seeds, it is that of their mean, by Student's t."
        caption += " Thin lines are single runs."

    def draw(figure: FigureBase) -> None:
        _draw_panels(figure, groups)
        keys = [Line2D([], [], **style(number)) for number in range(len(groups))]
        figure.legend(keys, labels, loc="outside upper center", ncols=columns, frameon=False)

    return Section("Learning curves", caption, height, draw)


def _draw_panels(figure: FigureBase, groups: list[Group]) -> None:
    runs = [run for group in groups for run in group.runs]
    by_steps = all(run.budget_kind == "steps" for run in runs)
    longest = max(run.rows[-1]["seconds"] for run in runs)
    time_unit, size = next((u for u in TIME_UNITS if longest > 3 * u[1]), TIME_UNITS[-1])
    panels = figure.subplots(2, 2, sharex="col", sharey="row", height_ratios=(3, 2))
    for (by_count, by_time), column in zip(panels, ("strength", "loss"), strict=True):
        draw = functools.partial(_draw_groups, groups, column)
        draw(by_count, "steps" if by_steps else "episodes", 1)
        draw(by_time, "seconds", size)
    panels[0, 0].set_ylabel(as_plain_text(runs[0].rows[0]["measure"]))
    panels[1, 0].set_ylabel("loss")
    count_along(panels[1, 0], "steps" if by_steps else runs[0].unit)
    panels[1, 1].set_xlabel(f"{time_unit} of training")
    losses = np.concatenate([run.column("loss") for run in runs])
    losses = losses[~np.isnan(losses)]
    if len(losses) and 0 < losses.min() * LOG_SCALE_RATIO < losses.max():
        panels[1, 0].set_yscale("log")


def _draw_groups(groups: list[Group], column: str, axes: Axes, along: str, size: float) -> None:
    for number, group in enumerate(groups):
        look, x = style(number), group.mean(along) / size
        for run in group.runs if len(group.runs) > 1 else ():
            axes.plot(
                run.column(along) / size, run.column(column), linewidth=0.5, alpha=0.4, **look
            )
        axes.plot(x, group.mean(column), linewidth=1.7, marker="o" * (len(x) < 3), **look)
        if not 1 < len(group.counted) < FEWEST_FOR_BAND:
            low, high = group.interval(column)
            axes.fill_between(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
    tidy(axes)
