"""Sets Fogline up in `.venv` and runs it, with nothing but Python installed.

python tasks.py demo            the main job, on simulated games
python tasks.py analyze FOLDER  the same on your replays; any other fogline command works too
python tasks.py test [ARGS]     the tests, with ARGS passed to pytest
python tasks.py lint            ruff on all code and mypy on the source
python tasks.py wheel           build the wheel, and run it outside the checkout
"""

import hashlib
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def run(*command: object, cwd: "Path | None" = None) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=cwd):
        raise SystemExit(status)


def install(folder: Path, *requirements: object) -> Path:
    """Install into the environment in `folder`, unless that was done, and return its Python."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = (
        folder
        / f"installed-{hashlib.sha256(inputs + repr(requirements).encode()).hexdigest()[:12]}"
    )
    if not stamp.exists():
        print("Installing Fogline. This takes a minute or two, once.", file=sys.stderr, flush=True)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        run(
            python,
            "-m",
            "pip",
            "install",
            "--quiet",
            "-c",
            "constraints.txt",
            *requirements,
            cwd=ROOT,
        )
        stamp.touch()
    return python


def set_up(extra: str = "") -> Path:
    return install(ROOT / ".venv", "-e", f"{ROOT}{extra}")


def check_wheel() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(set_up("[dev]"), "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT)
        python = install(folder / "environment", *folder.glob("*.whl"))
        run(python, "-m", "fogline", "demo", cwd=folder)
        if (replays := ROOT.parent / "shared" / "replays" / "older").is_dir():
            run(python, "-m", "fogline", "analyze", replays, cwd=folder)


def main(task: str = "--help", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        raise SystemExit("Fogline needs Python 3.11 or later.")
    if task in ("-h", "--help"):
        print(__doc__)
    elif task == "test":
        run(set_up("[dev]"), "-m", "pytest", *arguments, cwd=ROOT)
    elif task == "lint":
        for check in (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",)):
            run(set_up("[dev]"), "-m", *check, cwd=ROOT)
    elif task == "wheel":
        check_wheel()
    elif task == "demo" and not arguments:
        run(set_up(), "-m", "fogline", "demo", "-w", "fogline-demo")
    else:
        run(set_up(), "-m", "fogline", task, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
