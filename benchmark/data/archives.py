"""Unpacks archives within stated limits, and never outside their folder."""

import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj
from typing import Any

from ..errors import BenchError, import_extra

ARCHIVE_SUFFIXES = (".zip", ".rar")
MAX_BYTES = 20 * 10**9
MAX_MEMBERS = 100_000
MAX_VALUES = 250_000_000  # in one variable or table: 2 GB as doubles


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a ZIP or RAR archive. If it holds just one other archive, as NASA's does, unpack that in turn."""
    files = _extract(archive, folder)
    inner = [file for file in files if file.suffix in ARCHIVE_SUFFIXES and not file.name.startswith(".")]
    if len(inner) == 1:
        _extract(inner[0], inner[0].parent)
        inner[0].unlink()


def require_unpacker(name: str, otherwise: str) -> None:
    """Refuse before a long download if its archive could not be opened."""
    if name.endswith(".rar"):
        rarfile = import_extra("rarfile", "formats")
        try:
            rarfile.tool_setup()
        except rarfile.RarCannotExec as error:
            raise BenchError(f"To unpack {name}, install unrar, unar, 7z or bsdtar. {otherwise}") from error


def refuse_oversized(archive: Path, members: list[Any], max_bytes: int = MAX_BYTES) -> None:
    """Judge an archive by its index. The readers stop at the size that the index declares."""
    size = sum(member.file_size for member in members)
    if size > max_bytes or len(members) > MAX_MEMBERS:
        raise BenchError(
            f"{archive} unpacks to {size / 1e9:,.1f} GB in {len(members):,} files. "
            f"The limit is {max_bytes / 1e9:g} GB and {MAX_MEMBERS:,} files."
        )


def refuse_many_values(path: Path, count: int) -> None:
    """Judge an array or table, which may be compressed, by the shape that its file declares."""
    if count > MAX_VALUES:
        raise BenchError(f"{path} holds {count:,} values in one array or table. The limit is {MAX_VALUES:,}: split it.")


def _extract(archive: Path, folder: Path) -> list[Path]:
    if archive.suffix == ".rar":
        rarfile = import_extra("rarfile", "formats")
        opener, damage = rarfile.RarFile, (rarfile.Error,)
    else:
        opener, damage = zipfile.ZipFile, (zipfile.BadZipFile, zlib.error, EOFError)  # type: ignore[assignment]
    try:
        with opener(archive) as opened:
            refuse_oversized(archive, opened.infolist())
            members = [member for member in opened.infolist() if not member.is_dir()]
            targets = [_inside(folder, member.filename, archive) for member in members]
            for member, target in zip(members, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as packed, target.open("wb") as plain:  # so a link is never made
                    copyfileobj(packed, plain)
    except damage as error:
        raise BenchError(f"{archive} is damaged ({error}). Delete it, and download it again.") from error
    return targets


def _inside(folder: Path, name: str, archive: Path) -> Path:
    path = PureWindowsPath(name)  # reads both kinds of slash, and drive letters
    if path.anchor or ".." in path.parts or ":" in name:
        raise BenchError(f'{archive} is refused: its file "{name}" would be written outside {folder}.')
    return folder.joinpath(*path.parts)
