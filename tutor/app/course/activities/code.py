"""A task in the lab. The learner's file is checked again whenever it is saved."""

from pathlib import Path

from tutor.app.course.activities.base import Activity, Answers, Context
from tutor.app.course.commands import Command, Edit
from tutor.app.course.page import Block, Grid, Note, Page, Tone
from tutor.app.course.schema import Code
from tutor.protocol.errors import UserError
from tutor.protocol.files import write_starter
from tutor.protocol.problem import Mark
from tutor.protocol.requests.scripts import CheckLab, Evidence, Finding, LabReport, RunLab

_TONES: dict[str, Tone] = {"right": "good", "wrong": "bad", "error": "bad", "todo": "near"}
Stamp = tuple[int, int, int] | None


def told(findings: dict[str, Finding]) -> list[Block]:
    """Functions with the same thing to say share a line, and one cause is told once."""
    said: dict[tuple[str, str], list[str]] = {}
    first_with: dict[tuple[str, ...], str] = {}
    for name, finding in findings.items():
        message = finding.message if finding.verdict != "right" else f"Right. {finding.message}"
        if finding.explanations and first_with.setdefault(finding.explanations[0], name) != name:
            message = f"This has the same cause as {first_with[finding.explanations[0]]}."
        said.setdefault((finding.verdict, message), []).append(name)
    return [
        Note(message, _TONES[verdict], ", ".join(names))
        for (verdict, message), names in said.items()
    ]


class CodeActivity(Activity[Code]):
    def __init__(self, step: Code, context: Context) -> None:
        super().__init__(step, context)
        self.file = context.lab_file or Path("lab.py")
        self.report, self.evidence = LabReport(), Evidence()
        self.watching = True  # off while the built-in editor saves half-written code
        self._checked: Stamp | bool = False
        self._wants_evidence = self._was_saved = False

    def stamp(self) -> Stamp:
        try:
            status = self.file.stat()
        except OSError:
            return None  # some editors save by removing the file first
        return status.st_mtime_ns, status.st_size, status.st_ino

    @property
    def stale(self) -> bool:
        return self._checked is False or self._was_saved or self._wants_evidence

    def beat(self) -> float | None:
        return 0.5 if self.watching else None

    def tick(self) -> bool:
        self._was_saved = self.watching and self.stamp() not in (None, self._checked)
        return self._was_saved

    @property
    def passing(self) -> bool:
        findings = self.report.findings.values()
        return bool(findings) and all(f.verdict == "right" and not f.message for f in findings)

    async def update(self) -> None:
        """The verdict first; the experiment is a second update, since it may take longer."""
        try:
            if self._wants_evidence:
                self._wants_evidence = False
                self.evidence = await self.engine.ask(
                    RunLab(str(self.file), self.step.evidence, self.step.problem)
                )
            else:
                await self.check()
        except UserError as error:
            self.refused(error)

    async def check(self) -> None:
        try:
            write_starter(self.file)
        finally:
            self._checked, self._was_saved = self.stamp(), False
        self.report = await self.engine.ask(CheckLab(str(self.file), self.step.functions))
        self.said, self.evidence = [], Evidence()
        # The broken fit is shown while it is still broken: that is the point of its task.
        self._wants_evidence = bool(self.step.evidence) and (
            self.passing or self.step.evidence == "broadcast"
        )
        marks = {
            name: Mark(
                "right" if finding.verdict == "right" else "wrong",
                finding.message,
                finding.explanations,
            )
            for name, finding in self.report.findings.items()
            if finding.verdict != "todo"
        }
        last = self.events("answer")[-1:]
        if marks and not (last and (last[0].marks, last[0].done) == (marks, self.passing)):
            self.record("answer", marks=marks, done=self.passing)
            await self.journal.saved()

    def fill(self, page: Page) -> None:
        page.closed, page.enter = True, "next" if self.done else "check again"
        about = "Open your file in the built-in editor"
        page.commands.insert(0, Command("edit", "edit", lambda _: Edit(self), "e", about, True))
        page.figures, page.panels = self.evidence.figures, len(self.evidence.figures)
        page.blocks += [Grid(self.evidence.table)] if self.evidence.table else []
        if not self.passing:
            page.blocks.append(Note(str(self.file), "quiet", "Your file"))
        page.feedback = told(self.report.findings) or [Note("Checking your file…", "quiet")]
        if self.evidence.trouble:
            page.feedback.append(Note(self.evidence.trouble, "near", "On the lab's data"))
        if self.report.printed and not self.passing:
            page.feedback.append(
                Note(" | ".join(self.report.printed.splitlines()[:4])[:150], "quiet", "It printed")
            )

    async def answer(self, answers: Answers) -> bool:
        if self.done:
            return True
        await self.check()
        return False
