"""Puts a scene's panels together into one frame."""

from collections.abc import Callable

from tutor.engine.figures import curves, landscape, scatter
from tutor.engine.figures.readout import position, readout
from tutor.engine.figures.scene_runs import Stage
from tutor.protocol.figure import Axis, Figure
from tutor.protocol.numerals import round_step
from tutor.protocol.requests.figures import Frame
from tutor.protocol.scene import Panel, Scene

PANELS: dict[Panel, Callable[[Stage], Figure]] = {
    "data": scatter.data_panel,
    "residuals": scatter.residuals_panel,
    "predictions": scatter._against_target,
    "bowl": landscape.map_panel,
    "step": lambda stage: landscape.slice_panel(stage, 0),
    "degrees": curves.curve_panel,
    "map": landscape.map_panel,
    "slice-w": lambda stage: landscape.slice_panel(stage, 0),
    "slice-b": lambda stage: landscape.slice_panel(stage, -1),
    "curve": curves.curve_panel,
    "difference": curves.difference_panel,
}


def _nudge(axis: Axis) -> float:
    span = abs(axis.high - axis.low)
    return round_step(span / 50) if 1e-300 < span < 1e300 else 1.0


def frame(scene: Scene) -> Frame:
    stage = Stage.of(scene)
    prepared = stage.prepared
    row = (scene.point or 0) % len(prepared.y)
    axes = landscape.map_axes(stage) if scene.point is None else scatter.data_axes(stage)
    return Frame(
        figures=[PANELS[panel](stage) for panel in scene.panels],
        position=position(stage),
        readout=readout(stage),
        updates=max(trace.run.steps for trace in stage.traces),
        parameters=stage.main.theta.tolist(),
        pair=landscape.pair(stage),
        examples=[],
        scaling=(0, 1),
        nudge=(_nudge(axes[0]), _nudge(axes[1])),
        rows=len(prepared.y),
        notes=prepared.examples.notes,
        point=(prepared.x[row, 0].item(), prepared.y[row].item()),
    )
