"""What every benchmark is given: the programs, a scratch folder, and ways to arrange its input."""

import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Setting:
    programs: Path
    scratch: Path
    # Kept between runs, because installing a peer takes longer than timing it.
    peers: Path
    scale: int
    project: Path | None
    # Each is a checkout, its environment, and a file of bugs to plant in it.
    suites: Sequence[Sequence[Path]]

    def peer(self, program: str, requirement: str) -> Path:
        """A program from PyPI, in an environment of its own."""
        environment = self.peers / requirement
        if not (environment / "bin" / program).exists():
            subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
            install = ["install", "--quiet", "--disable-pip-version-check", requirement]
            subprocess.run([environment / "bin/pip", *install], check=True)
        return environment / "bin" / program

    def repository(self, name: str) -> Path:
        root = self.scratch / name
        root.mkdir()
        git(root, "init", "--quiet", "--initial-branch=main")
        return root


def git(root: Path, *args: str) -> str:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    return subprocess.check_output(["git", "-C", root, *identity, *args], text=True, errors="replace")


def write(root: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def commit(root: Path, files: Mapping[str, str]) -> str:
    write(root, files)
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message=step")
    # As in a clone that has been there a while: objects are packed, and the index is newer than its files.
    git(root, "repack", "-dq")
    time.sleep(1)
    git(root, "update-index", "--refresh", "--force-write-index")
    return git(root, "rev-parse", "HEAD").strip()
