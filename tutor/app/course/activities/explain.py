"""Explaining in one's own words. No machine grades it: the learner compares it with a model."""

from tutor.app.course.activities.base import Activity, Answers
from tutor.app.course.page import CHOICE, Entry, Field, Note, Page, Prose, without_claims
from tutor.app.course.schema import Explain

WORDS, TICKED = "words", "ticked"
LONGEST_ECHO = 320


class ExplainActivity(Activity[Explain]):
    def _entered(self, name: str) -> str | None:
        given = [e.answers[name] for e in self.events("answer") if e.answers and name in e.answers]
        return given[-1] if given else None

    def fill(self, page: Page) -> None:
        words = self._entered(WORDS)
        if words is None:
            page.fields, page.enter = [Field(WORDS, "In your own words", "text")], "compare"
            return
        echo = words if len(words) <= LONGEST_ECHO else words[:LONGEST_ECHO] + "…"
        ticked = (self._entered(TICKED) or "").split("\n")
        page.id, page.panels, page.figures = f"{page.id}/compare", 0, []
        page.blocks = [
            Note(echo, "hint", "You wrote"),
            Prose(self.step.model, "good", "One good answer"),
            Note("Tick the points that yours makes too. It is fine to have missed some.", "quiet"),
        ]
        points = map(without_claims, self.step.points)
        page.entries = [Entry(p, p, "good" if p in ticked else "plain") for p in points]
        page.ticks, page.enter, page.cursor = True, "next", 0

    async def answer(self, answers: Answers) -> bool:
        if self.done:
            return True
        if self._entered(WORDS) is not None:
            self.record("answer", answers={TICKED: answers.get(CHOICE, "")}, done=True)
            return not self.step.after
        if not (words := answers.get(WORDS, "").strip()):
            return self.say(
                "Write a sentence first, however rough. Then you will see a model answer."
            )
        self.record("answer", answers={WORDS: words})
        return False

    def ladder(self, field: str) -> tuple[str, list[str]]:
        return "", [*self.step.hints, "Write down your best guess, and a model answer will follow."]
