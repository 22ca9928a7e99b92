"""Reads a table on a second thread, so that it is done while PyTorch loads. No PyTorch here."""

from collections.abc import Iterator
from queue import Queue
from threading import Thread

from tutor.engine.tables.numbers import Floats
from tutor.engine.tables.source import open_table
from tutor.protocol.problem import Source

MOST_WAITING = 24  # blocks, of a few megabytes each


class BackgroundReader:
    """Gives the table's blocks of rows. After the last, `table` has the names and the notes."""

    def __init__(self, source: Source) -> None:
        self._waiting: Queue[Floats | BaseException | None] = Queue(MOST_WAITING)
        Thread(target=self._read, args=(source,), daemon=True).start()

    def _read(self, source: Source) -> None:
        try:
            with open_table(source) as self.table:
                for block in self.table.blocks():
                    self._waiting.put(block)
            self._waiting.put(None)
        except BaseException as error:
            self._waiting.put(error)

    def __iter__(self) -> Iterator[Floats]:
        while (block := self._waiting.get()) is not None:
            if isinstance(block, BaseException):
                raise block
            yield block
