"""Files that are pinned to a commit of a repository on GitHub."""

from dataclasses import dataclass
from pathlib import Path

from benchmark import Remote, download

RAW = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Repository:
    name: str
    commit: str
    folder: str = ""  # of the data set's files, within the repository

    def remote(self, path: str, sha256: str | None) -> Remote:
        """A file, which keeps its path below `folder`."""
        address = "/".join(filter(None, [RAW, self.name, self.commit, self.folder, path]))
        return Remote(address, sha256, under=path.rpartition("/")[0])

    def files(self, checksums: dict[str, str], folder: Path) -> list[Path]:
        """These files, at any depth in a data set's folder. Those that it lacks are downloaded."""
        missing = [name for name in checksums if not any(folder.rglob(name))]
        download([self.remote(name, checksums[name]) for name in missing], folder, own_copy="add")
        return [min(folder.rglob(name)) for name in checksums]
