"""The built-in experiments, by name."""

from selfplay.experiments import acting, control, mazes, prediction, rooms, self_play

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        rooms.MITCHELL_GRID,
        rooms.DISCOUNT,
        prediction.CONVERGENCE,
        prediction.CREDIT_ASSIGNMENT,
        acting.SAMPLE_EFFICIENCY,
        acting.EXPLORATION,
        mazes.DYNA_MAZE,
        mazes.CHANGING_MAZE,
        mazes.PRIORITIZED_SWEEPING,
        acting.CLIFF,
        prediction.RANDOM_WALK,
        control.MOUNTAIN_CAR,
        control.GNG_Q,
        control.POLE_HOUR,
        rooms.TWO_DOORS,
        self_play.SAMUEL,
        self_play.TD_GAMMON,
        self_play.NEUROGAMMON,
    )
}
