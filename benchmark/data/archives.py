"""Unpacks archives within stated limits, and never outside their folder."""

import zipfile
import zlib
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj
from typing import Any

from ..errors import BenchError, import_extra
from . import rar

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
        import_extra("rarfile", "formats")
        if not any(rar.working_programs()):
            raise BenchError(f"No program here can unpack {name}. {rar.ADVICE} {otherwise}")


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
    return _extract_rar(archive, folder) if archive.suffix == ".rar" else _extract_zip(archive, folder)


def _extract_zip(archive: Path, folder: Path) -> list[Path]:
    try:
        with zipfile.ZipFile(archive) as opened:
            targets = _targets(archive, opened.infolist(), folder)
            _copy_out(opened, targets)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise _damaged(archive, error) from error
    return list(targets)


def _extract_rar(archive: Path, folder: Path) -> list[Path]:
    rarfile = import_extra("rarfile", "formats")
    try:
        with rarfile.RarFile(archive) as opened:
            members = opened.infolist()
            targets = _targets(archive, members, folder)
            if all(member.compress_type == rarfile.RAR_M0 for member in members):  # stored, so no program is needed
                _copy_out(opened, targets)
                return list(targets)
    except rarfile.Error as error:
        raise _damaged(archive, error) from error

    if links := [member.filename for member in members if member.is_symlink() or member.file_redir]:
        raise BenchError(f'{archive} is refused: its link "{links[0]}" could lead outside {folder}.')
    sizes = {target: member.file_size for target, member in targets.items()}
    if not any(rar.unpack_with(program, archive, folder, sizes) for program in rar.working_programs()):
        raise BenchError(
            f"No program here could unpack {archive}. Check that its disk has room for {sum(sizes.values()) / 1e9:.1f} "
            "GB, or install unrar, which reads every kind of RAR. Then try again: the download is kept."
        )
    return list(targets)


def _targets(archive: Path, members: list[Any], folder: Path) -> dict[Path, Any]:
    """Where each file goes. Raises unless the whole archive is within the limits and inside the folder."""
    refuse_oversized(archive, members)
    places = {_inside(folder, member.filename, archive): member for member in members}
    return {place: member for place, member in places.items() if not member.is_dir()}


def _copy_out(opened: Any, targets: dict[Path, Any]) -> None:
    for target, member in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with opened.open(member) as packed, target.open("wb") as plain:  # so a link is never made
            copyfileobj(packed, plain)


def _damaged(archive: Path, error: Exception) -> BenchError:
    return BenchError(f"{archive} is damaged ({error}). Delete it, and download it again.")


def _inside(folder: Path, name: str, archive: Path) -> Path:
    path = PureWindowsPath(name)  # reads both kinds of slash, and drive letters
    if path.anchor or ".." in path.parts or ":" in name:
        raise BenchError(f'{archive} is refused: its file "{name}" would be written outside {folder}.')
    return folder.joinpath(*path.parts)
