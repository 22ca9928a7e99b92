import json

import click

from tutor.cli.options import chosen, common


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print every step, as JSON.")
@common
def command(as_json: bool) -> None:
    """List the lessons and your progress."""
    from tutor.app.course.loader import Course
    from tutor.app.course.page import Grid
    from tutor.app.record.journal import Journal
    from tutor.cli.output import complain, show

    options = chosen()
    course, journal = Course(options.course), Journal.open(options.name)
    if journal.notice:
        complain(journal.notice)
    lessons = {
        id: [
            {"id": s.id, "phase": s.phase, "kind": s.kind, "done": journal.is_done(s.key)}
            for s in steps
        ]
        for id in course.ids
        if (steps := course.steps(id, options.short))
    }
    if as_json:
        print(
            json.dumps(
                [
                    {"id": id, "title": course.lesson(id).title, "steps": steps}
                    for id, steps in lessons.items()
                ]
            )
        )
        return
    rows = [
        [id, course.heading(id), f"{sum(bool(s['done']) for s in steps)}/{len(steps)}"]
        for id, steps in lessons.items()
    ]
    show([Grid([["id", "lesson", "done"], *rows])])
