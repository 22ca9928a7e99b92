"""Typing a loss or a derivative as a formula."""

from tutor.app.course.activities.base import Activity, Answers
from tutor.app.course.page import TONES, Field, Note, Page
from tutor.app.course.schema import Formula
from tutor.protocol.names import label
from tutor.protocol.requests.derivations import MarkFormula

_TERMS = {"loss": "r²", "dw": "r·x", "db": "r"}


def worked_formula(step: Formula) -> str:
    halved = step.problem.objective.startswith("half")
    front = ("(1/2)·" if halved else "") if step.of == "loss" else "−" if halved else "−2·"
    total = "mean" if step.problem.objective.endswith("mse") else "sum"
    return front + (_TERMS[step.of] if step.over == "example" else f"{total}({_TERMS[step.of]})")


class FormulaActivity(Activity[Formula]):
    def fill(self, page: Page) -> None:
        name, text, mark = self.step.of, "", None
        for event in self.events("answer"):
            text, mark = (event.answers or {}).get(name, ""), (event.marks or {}).get(name)
        shown = label(name, one_example=self.step.over == "example")
        page.fields = [Field(name, shown, "formula", text, mark.verdict if mark else None)]
        if mark and mark.credited:
            page.feedback = [Note("It agrees with PyTorch at every point tried.", "good", "Right")]
        elif mark:
            page.feedback = [Note(mark.message, TONES[mark.verdict])]

    async def answer(self, answers: Answers) -> bool:
        if self.done:
            return True
        step, text = self.step, answers.get(self.step.of, "")
        request = MarkFormula(text, step.of, step.over == "example", step.problem.objective)
        mark = await self.engine.ask(request)
        if mark.verdict == "unreadable":
            return self.say(mark.message)
        self.record("answer", answers={step.of: text}, marks={step.of: mark}, done=mark.credited)
        return False

    def ladder(self, field: str) -> tuple[str, list[str]]:
        return "", [*self.step.hints, f"{worked_formula(self.step)}, where r = y − (w·x + b)"]
