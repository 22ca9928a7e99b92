import json
from pathlib import Path

import click

from tutor.cli.launch import launching
from tutor.cli.options import chosen, common

# The starter's extra exercise. A file that leaves it alone is still complete.
_OPTIONAL = "borrowed_fit"


@click.group("lab", invoke_without_command=True)
@common
@click.pass_context
def command(context: click.Context) -> None:
    """Write the training loop in PyTorch, and have it diagnosed."""
    if context.invoked_subcommand is None:
        with launching() as front:
            from tutor.app.course.session import CourseSession

            front.run(CourseSession(front.context, "lab"))


@command.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@common
def start(folder: Path) -> None:
    """Write lab.py in DIR, and use it for the lab. A file that is there is kept as it is."""
    from tutor.app.course.page import Note
    from tutor.app.record.home import learner_folder, learner_name
    from tutor.app.record.settings import Settings
    from tutor.cli.output import show
    from tutor.protocol.files import write_starter

    own = learner_folder(learner_name(chosen().name))
    file, settings = folder.expanduser().resolve() / "lab.py", Settings.load(own)
    earlier = Path(settings.lab_file or own / "lab.py")
    began = not settings.lab_file and earlier.is_file()  # inside the app, with no file of their own
    written = write_starter(file, earlier if began else None)
    settings.lab_file = str(file)
    settings.save(own)
    said = (
        f"Wrote {file}{', with your work so far' * began}."
        if written
        else f"{file} is there already, and was left as it is."
    )
    show([Note(f"{said} Now run `tutor lab`: it checks the file each time you save.")])


@command.command()
@click.argument("file")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, keyed by function.")
@common
def check(file: str, as_json: bool) -> int:
    """Run FILE and check its functions. Use it only on code that you trust."""
    import msgspec

    from tutor.app.course.activities.code import told
    from tutor.cli.output import show
    from tutor.engine.scripts import runner

    findings = runner.check(file).findings
    loaded = (
        len({finding.message for finding in findings.values()}) > 1
        or findings[_OPTIONAL].verdict == "right"
    )
    if findings[_OPTIONAL].verdict == "todo" or not loaded:
        del findings[_OPTIONAL]
    if as_json:
        print(json.dumps(msgspec.to_builtins(findings)))
    else:
        show(told(findings), spaced=False)
    return int(any(finding.verdict != "right" for finding in findings.values()))
