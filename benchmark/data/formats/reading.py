"""What every reader needs around it: errors that name the file, and a memory of the last file."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ...errors import BenchError

Result = TypeVar("Result")
_last: dict[Callable[..., Any], tuple[Hashable, Any]] = {}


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
    except UnicodeDecodeError as error:
        raise BenchError(f"{path} is not text in {error.encoding}. Mend or remove encoding: in the card.") from error
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0][:200]
        raise BenchError(
            f"{path} cannot be read ({cause}). It is damaged or in another format: replace it with a whole copy."
        ) from error


def kept(function: Callable[..., Result], path: Path, *arguments: Hashable) -> Result:
    """`function(path, *arguments)`, which is not called again while the same is asked of the same file.

    So a file of many recordings is parsed once in each process, and not once for each recording.
    """
    status = path.stat()
    key = (path, status.st_mtime_ns, status.st_size, arguments)
    if function not in _last or _last[function][0] != key:
        _last.pop(function, None)  # frees the last file before the next is read
        _last[function] = (key, function(path, *arguments))
    result: Result = _last[function][1]
    return result


def forget_files() -> None:
    """Free what `kept` holds."""
    _last.clear()
