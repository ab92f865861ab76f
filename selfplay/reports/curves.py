"""Strength and loss, against training and against time."""

import functools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from selfplay.plots.style import COLOURS, as_plain_text, tidy
from selfplay.reports.groups import Group
from selfplay.reports.runs import RunRecord
from selfplay.reports.sections import Section
from selfplay.storage.run_folder import LOSS_PER_MOVE
from selfplay.support.statistics import FEWEST_FOR_BAND

DASHES = ("-", "--", ":", "-.")
LETTERS_ACROSS, LEGEND_ROW_INCHES = 120, 0.25
LOG_SCALE_RATIO = 50  # figures that span more than this get a logarithmic axis
MANY_ROWS = 30  # with more, the untrained agent may be left below the plot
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
    is_examined = all(LOSS_PER_MOVE in run.rows[0] for group in groups for run in group.runs)
    height = 6.4 + 2.4 * is_examined + LEGEND_ROW_INCHES * -(-len(labels) // columns)
    seeds = {len(group.counted) for group in groups}
    caption = "A band is a 95% interval."
    if 1 in seeds:
        caption += " For one run, it is that of each measurement."
    if max(seeds) > 1:
        caption += " For several seeds, it is that of their mean, by Student's t."
    if any(_shown_singly(group, len(groups) == 1) for group in groups):
        caption += " Thin lines are single runs."

    def draw(figure: FigureBase) -> None:
        _draw_panels(figure, groups, is_examined)
        keys = [Line2D([], [], **style(number)) for number in range(len(groups))]
        figure.legend(keys, labels, loc="outside upper center", ncols=columns, frameon=False)

    return Section("Learning curves", caption, height, draw)


def _draw_panels(figure: FigureBase, groups: list[Group], is_examined: bool) -> None:
    runs = [run for group in groups for run in group.runs]
    by_steps = all(run.budget_kind == "steps" for run in runs)
    longest = max(run.rows[-1]["seconds"] for run in runs)
    time_unit, size = next((u for u in TIME_UNITS if longest > 3 * u[1]), TIME_UNITS[-1])
    heights = {"strength": 3, **({LOSS_PER_MOVE: 2} if is_examined else {}), "loss": 2}
    panels = figure.subplots(
        len(heights), 2, sharex="col", sharey="row", height_ratios=[*heights.values()]
    )
    for (by_count, by_time), column in zip(panels, heights, strict=True):
        draw = functools.partial(_draw_groups, groups, column)
        draw(by_count, "steps" if by_steps else "episodes", 1)
        draw(by_time, "seconds", size)
    panels[0, 0].set_ylabel(as_plain_text(runs[0].rows[0]["measure"]))
    if is_examined:
        panels[1, 0].set(ylabel="points given up a move", yscale="log")
        panels[1, 0].invert_yaxis()
    panels[-1, 0].set_ylabel("loss")
    count_along(panels[-1, 0], "steps" if by_steps else runs[0].unit)
    panels[-1, 1].set_xlabel(f"{time_unit} of training")
    _scale_strength(panels[0, 0], runs)
    _scale_loss(panels[-1, 0], runs)


def _scale_strength(axes: Axes, runs: list[RunRecord]) -> None:
    """An untrained agent can be so weak that it would flatten all that comes later."""
    strengths = np.concatenate([run.column("strength") for run in runs])
    usual = max(abs(strengths.max()), 1)
    if strengths.min() < -LOG_SCALE_RATIO * usual:
        axes.set_yscale("symlog", linthresh=usual)
        axes.set_ylim(1.5 * strengths.min(), strengths.max() + usual / 4)
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    elif all(len(run.rows) > MANY_ROWS for run in runs):
        later = np.concatenate([run.column("strength_interval")[1:] for run in runs])
        low, high, spread = later.min(), later.max(), np.ptp(later)
        if 0 < spread < low - strengths.min():
            axes.set_ylim(low - spread / 2, high + spread / 4)
            start = f"untrained: {np.mean([run.rows[0]['strength'] for run in runs]):+.2f}"
            axes.text(0.07, 0.03, start, transform=axes.transAxes, color="#555555")


def _scale_loss(axes: Axes, runs: list[RunRecord]) -> None:
    losses = np.concatenate([run.column("loss") for run in runs])
    losses = losses[~np.isnan(losses)]
    if len(losses) and 0 < losses.min() * LOG_SCALE_RATIO < losses.max():
        axes.set_yscale("log")
        axes.set_ylim(losses.min() / 2, losses.max() * 2)


def _shown_singly(group: Group, is_alone: bool) -> list[RunRecord]:
    """Where several bands overlap, the runs that they stand for would only add clutter."""
    if len(group.runs) == 1:
        return []
    counted = group.counted
    if is_alone or len(counted) < FEWEST_FOR_BAND:
        return group.runs
    return [run for run in group.runs if run not in counted]


def _draw_groups(groups: list[Group], column: str, axes: Axes, along: str, size: float) -> None:
    for number, group in enumerate(groups):
        look, x = style(number), group.mean(along) / size
        for run in _shown_singly(group, is_alone=len(groups) == 1):
            axes.plot(
                run.column(along) / size, run.column(column), linewidth=0.5, alpha=0.4, **look
            )
        axes.plot(x, group.mean(column), linewidth=1.7, marker=("o" if len(x) < 3 else ""), **look)
        if not 1 < len(group.counted) < FEWEST_FOR_BAND:
            low, high = group.interval(column)
            axes.fill_between(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
    tidy(axes)
