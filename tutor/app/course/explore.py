"""The live view with every control open. It keeps nothing and changes nothing."""

from pathlib import Path

from msgspec.structs import replace

from tutor.app.course.activities.base import Answers, Context
from tutor.app.course.activities.experiment import ExperimentActivity
from tutor.app.course.live import ALL_CONTROLS
from tutor.app.course.page import Field, Note, Page
from tutor.app.course.schema import Experiment
from tutor.app.course.session import Session
from tutor.app.record.journal import Journal
from tutor.protocol.errors import UserError
from tutor.protocol.numerals import round_rate
from tutor.protocol.problem import Problem, Source
from tutor.protocol.requests.figures import PickColumns
from tutor.protocol.scene import Scene


def _first_scene(data: Source) -> Scene:
    problem = Problem(data, steps=100)
    return Scene(problem, (), ("data", "map"), ("line", "loss"), at=0, anchor=problem)


class ExploreActivity(ExperimentActivity):
    def __init__(self, data: Source, context: Context) -> None:
        controls = tuple(control for control in ALL_CONTROLS if control not in ("h", "scale"))
        step = Experiment(
            id="explore", phase="try", text="", view=_first_scene(data), controls=controls
        )
        super().__init__(step, context)
        self.columns: tuple[str, ...] = ()
        self._tuned: tuple[Source, int, bool] | None = None

    async def prepare(self) -> None:
        data = self.live.base.problem.data
        if not data.file:
            return
        self.columns, data = await self.engine.ask(PickColumns(data))
        self._choose(data)
        self._last_good = self.live.base

    def refused(self, error: UserError) -> None:
        if self.frame is None:  # there is nothing to fall back on, so the command fails
            raise error
        super().refused(error)

    def _choose(self, data: Source) -> None:
        self.live.base = replace(
            _first_scene(data), panels=self.live.base.panels, show=self.live.base.show
        )

    async def update(self) -> None:
        try:
            await self.ready()
            await self._tune()
        except UserError as error:
            self.refused(error)
        await super().update()

    async def _tune(self) -> None:
        """Each new model starts with a rate that is stable for it."""
        problem = self.live.base.problem
        model = problem.data, problem.degree, problem.standardize
        if model != self._tuned:
            (found,) = await self.measure([problem], ["stable_rate"])
            tuned = replace(self.live.base.problem, rate=round_rate(found["stable_rate"]))
            self.live.base, self._tuned = replace(self.live.base, problem=tuned, pair=None), model

    def _column_fields(self) -> list[Field]:
        data = self.live.base.problem.data
        if len(self.columns) < 2 or data.validation or data.test:
            return []
        return [
            Field("x", "x", "word", "; ".join(data.inputs)),
            Field("y", "y", "word", data.target),
        ]

    def fill(self, page: Page) -> None:
        super().fill(page)
        page.fields += self._column_fields()
        listed = ", ".join(self.columns)
        page.blocks = [Note(listed, "quiet", "Columns")] if len(self.columns) > 2 else []
        page.enter, page.phase = "apply", ""
        if self.frame and self.frame.notes and not self.live.touched:
            page.feedback.append(Note(" ".join(self.frame.notes), "near"))

    async def answer(self, answers: Answers) -> bool:
        chosen = {
            field.name: answers.get(field.name, field.value) for field in self._column_fields()
        }
        if any(chosen[field.name] != field.value for field in self._column_fields()):
            # A comma may be part of a name, so it separates only where no name is spelled that way.
            named = [part.strip() for part in chosen["x"].split(";")]
            inputs = [
                p.strip() for n in named for p in ([n] if n in self.columns else n.split(","))
            ]
            data = replace(
                self.live.base.problem.data, inputs=tuple(filter(None, inputs)), target=chosen["y"]
            )
            await self.measure([Problem(data)], ["n"])  # refuses columns that cannot be used
            self._choose(data)
        else:
            self.live.apply(dict(answers))
        return False

    def ladder(self, field: str) -> tuple[str, list[str]]:
        return "", []


class ExploreSession(Session):
    def __init__(self, context: Context, name: str = "sensor", data: Source | None = None) -> None:
        super().__init__(Context(context.course, Journal(), context.engine))
        self.name = Path(name).name
        self.activity = ExploreActivity(data or context.course.source(name), self.context)

    async def forward(self) -> None:
        pass

    def dress(self, page: Page) -> None:
        page.title, page.actions = f"Explore {self.name}", []
        if frame := self.activity.frame:
            page.status = f"{frame.rows:,} rows"
