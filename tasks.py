"""Sets Fogline up in `.venv` and runs it, with nothing but Python installed.

python tasks.py demo            the main job, on simulated games
python tasks.py analyze FOLDER  the same on your replays; any other fogline command works too
python tasks.py test [ARGS]     the tests, with ARGS passed to pytest
python tasks.py lint            ruff on all code and mypy on the source
python tasks.py reference       write the library's reference into build/reference
python tasks.py wheel           build the wheel, and run it outside the checkout
"""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# Where one of these has no wheel, pip would spend minutes on a build that fails.
COMPILED = "indexed-bzip2,llvmlite,numba,numpy,polars-runtime-32,scikit-learn,scipy,watchfiles"


def run(*command: object, cwd: "Path | None" = None) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=cwd):
        raise SystemExit(status)


def check_python() -> None:
    """Refuse, before anything is downloaded, a Python for which Numba has no wheels."""
    if sys.version_info < (3, 11):  # noqa: UP036
        raise SystemExit("Fogline needs Python 3.11 or later.")
    if sys.maxsize < 2**32:
        raise SystemExit("This Python is the 32-bit one. Fogline needs the 64-bit one.")
    if sys.platform == "darwin" and platform.machine() == "x86_64" and sys.version_info >= (3, 14):
        raise SystemExit(
            "On an Intel Mac, Fogline needs Python 3.11, 3.12 or 3.13, because Numba is not "
            "published for later ones. Install Python 3.13 and run `python3.13 tasks.py`."
        )


def install(folder: Path, *requirements: object) -> Path:
    """Install into the environment in `folder`, unless that was done, and return its Python."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    digest = hashlib.sha256(inputs + repr(requirements).encode()).hexdigest()
    stamp = folder / f"installed-{digest[:12]}"
    if stamp.exists():
        return python

    print("Installing Fogline. This takes a minute or two, once.", file=sys.stderr, flush=True)
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    options = ["--quiet", "--prefer-binary", "--only-binary", COMPILED, "-c", "constraints.txt"]
    try:
        run(python, "-m", "pip", "install", *options, *requirements, cwd=ROOT)
    except SystemExit:
        raise SystemExit(
            "Fogline could not be installed, for the reason above. If the network is fine and no "
            "matching distribution was found, that library is not published for Python "
            f"{platform.python_version()} on {sysconfig.get_platform()}. Delete {folder} and "
            "try Python 3.13, for which all of them are."
        ) from None
    stamp.touch()
    return python


def forget_stale_kernels() -> None:
    """Numba notices when a function's own file changes, but not when one that it calls does."""
    changed = max(file.stat().st_mtime for file in (ROOT / "src").rglob("*.py"))
    compiled = list((ROOT / "src").rglob("*.nb[ic]"))
    if any(file.stat().st_mtime < changed for file in compiled):
        for file in compiled:
            file.unlink(missing_ok=True)


def set_up(extra: str = "") -> Path:
    forget_stale_kernels()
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
    check_python()
    if task in ("-h", "--help"):
        print(__doc__)
    elif task == "test":
        run(set_up("[dev]"), "-m", "pytest", *arguments, cwd=ROOT)
    elif task == "lint":
        for check in (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",)):
            run(set_up("[dev]"), "-m", *check, cwd=ROOT)
    elif task == "reference":
        run(set_up("[dev]"), ROOT / "docs/reference.py", ROOT / "build/reference")
    elif task == "wheel":
        check_wheel()
    elif task == "demo" and not arguments:
        run(set_up(), "-m", "fogline", "demo", "-w", "fogline-demo")
    else:
        run(set_up(), "-m", "fogline", task, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
