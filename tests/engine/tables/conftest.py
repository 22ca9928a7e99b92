from collections.abc import Callable
from itertools import count
from pathlib import Path

import pytest


@pytest.fixture
def save(tmp_path: Path) -> Callable[[str | bytes], str]:
    """Writes a new file, byte for byte, and gives its name."""
    numbers = count()

    def write(content: str | bytes) -> str:
        path = tmp_path / f"table{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write
