"""MiniWoB++'s pages, fetched once into `target/miniwob`."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

VERSION = "1.1.0"
WHEEL_SHA256 = "297006e84219d56ad037e843527ed773a4a82509dc43b6031ec4a3ad3e3e61d9"
FOLDER = Path(__file__).resolve().parents[2] / "target/miniwob" / VERSION


def fetch() -> Path:
    """Gives the folder to serve. The tasks are in its `miniwob/`."""
    if FOLDER.exists():
        return FOLDER
    FOLDER.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER.parent) as scratch:
        with zipfile.ZipFile(_download_wheel(Path(scratch))) as wheel:
            wheel.extractall(scratch)
        try:
            Path(scratch, "miniwob/html").rename(FOLDER)
        except OSError:
            # Another run may have got there first.
            if not FOLDER.exists():
                raise
    return FOLDER


def task_names(folder: Path) -> list[str]:
    return sorted(page.stem for page in folder.glob("miniwob/*.html"))


def _download_wheel(folder: Path) -> Path:
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder]
    wheel_alone = ["--no-deps", "--only-binary=:all:", f"miniwob=={VERSION}"]
    subprocess.run([*download, *wheel_alone], check=True)
    [wheel] = folder.glob("*.whl")
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
        sys.exit(f"{wheel.name} is not the pinned wheel")
    return wheel
