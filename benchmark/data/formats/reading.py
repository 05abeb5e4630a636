"""Turns whatever a file's reader raises into a message that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import BenchError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Wrap the parsing of one file. Parsers raise all kinds of error on a damaged file, so all are caught."""
    if not path.is_file():
        raise BenchError(f"{path}: there is no such file.")
    try:
        yield
    except (BenchError, MemoryError):
        raise
    except PermissionError as error:
        raise BenchError(f"{path}: permission denied. Close any program that holds it, or mend its rights.") from error
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0][:200]
        raise BenchError(
            f"{path} cannot be read ({cause}). It is damaged or in another format: replace it with a whole copy."
        ) from error
