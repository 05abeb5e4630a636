"""Unpacks compressed RAR archives, which takes an outside program."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

SEVEN_ZIP = ("x", "-y", "-o{folder}", "{archive}")
BSDTAR = ("-x", "--no-same-owner", "-f", "{archive}", "-C", "{folder}")
PROGRAMS = {
    "unrar": ("x", "-y", "-p-", "{archive}", "{folder}/"),
    "unar": ("-force-overwrite", "-no-directory", "-output-directory", "{folder}", "{archive}"),
    "7zz": SEVEN_ZIP,
    "7z": SEVEN_ZIP,
    "bsdtar": BSDTAR,
    "tar": BSDTAR,  # which is bsdtar on Windows and macOS
}
ADVICE = "Install unar, unrar or bsdtar. Debian's 7-Zip can list RAR archives, but needs 7zip-rar to unpack them."

# A compressed archive, whose one file "probe" holds "ok".
PROBE = bytes.fromhex(
    "526172211a0700cf907300000d00000000000000e2c1740080250061000000020000000347dddc79000000001d330500a481000070726f62"
    "65040000000880000000002aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaf0000000000000000000000000000000000000ded7ff40"
)


def working_programs() -> Iterator[str]:
    """Those that are installed, and do unpack a compressed archive."""
    for program in filter(shutil.which, PROGRAMS):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "probe.rar").write_bytes(PROBE)
            works = unpack_with(program, folder / "probe.rar", folder, {folder / "probe": len("ok")})
        if works:
            yield program


def unpack_with(program: str, archive: Path, folder: Path, sizes: dict[Path, int]) -> bool:
    """Whether the program was content, and wrote these files at these sizes."""
    folder.mkdir(parents=True, exist_ok=True)
    arguments = [word.format(archive=archive.resolve(), folder=folder.resolve()) for word in PROGRAMS[program]]
    ended = subprocess.run(
        [shutil.which(program) or program, *arguments], stdin=subprocess.DEVNULL, capture_output=True
    )
    return ended.returncode == 0 and all(path.is_file() and path.stat().st_size == size for path, size in sizes.items())
