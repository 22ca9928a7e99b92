"""The built-in editor, which must never lose code."""

import errno
import tempfile

import pytest

from tests.seat import at_step
from tutor.app.tui import edited_file


@pytest.fixture
def full_disk(context, monkeypatch, tmp_path):
    """The folders that have no room. At first it is only the lab file's."""
    full, write_whole = {context.lab_file.parent}, edited_file.write_whole

    def write(file, content):
        if file.parent in full:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_whole(file, content)

    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setattr(edited_file, "write_whole", write)
    return full


async def test_it_indents_saves_and_keeps_a_change_made_elsewhere(context):
    file = context.lab_file
    async with at_step(context, "tour/code") as seat:
        await seat.press("e")
        file.write_text("# from another editor\n")
        await seat.press("if <space> True: <enter> return <space> X@w+b <escape>")
        await seat.until(lambda: "Right" in seat.text)
    assert "    if True:\n        return X@w+b\n" in file.read_text(encoding="utf-8")
    (kept,) = file.parent.glob("lab-*.py")
    assert kept.read_text() == "# from another editor\n"


async def test_steady_typing_is_saved_as_it_goes(context):
    async with at_step(context, "tour/code") as seat:
        seat.send("e zzz")

        def saved_while_typing():
            seat.send("z")
            return "zzz" in context.lab_file.read_text(encoding="utf-8")

        await seat.until(saved_while_typing)


async def test_a_full_disk_keeps_the_editor_open_and_a_spare_copy(context, full_disk, tmp_path):
    async with at_step(context, "tour/code") as seat:
        before = context.lab_file.read_bytes()
        assert "Not saved" in await seat.press("e mine <escape>")
        (spare,) = (tmp_path / "temporary").glob("tutor-unsaved-*")
        assert "    mine\n" in spare.read_text(encoding="utf-8")
        assert context.lab_file.read_bytes() == before
        full_disk.clear()
        await seat.press("<escape>")
        assert "    mine\n" in context.lab_file.read_text(encoding="utf-8")


async def test_code_that_can_be_saved_nowhere_is_printed_on_quitting(context, full_disk, tmp_path):
    full_disk.add(tmp_path / "temporary")
    async with at_step(context, "tour/code") as seat:
        seat.send("e mine <ctrl+q>")
        await seat.until(lambda: seat.app.return_code == 0)
    assert "    mine\n" in seat.app.editor.file.last_words()
