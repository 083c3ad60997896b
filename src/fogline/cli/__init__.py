"""The `fogline` command. It reads arguments, calls the library and prints.

A command imports the library only when it runs, so that help is instant.
"""

import atexit
import errno
import gc
import importlib
import io
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path

from cyclopts import App, Parameter

from fogline.cli import commands
from fogline.errors import FoglineError, UsageError

_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130

app = App(
    name="fogline",
    help="Find, name and predict the strategies in StarCraft II replays.",
    help_format="plaintext",
    default_parameter=Parameter(negative_iterable=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for _module in pkgutil.iter_modules(commands.__path__):
    _command = importlib.import_module(f"{commands.__name__}.{_module.name}")
    app.command(getattr(_command, _module.name))


def run() -> None:
    """The program itself, as opposed to `main`, which another program may call."""
    # Numba and Polars make very many lasting objects. Searching those for garbage, while they load
    # and again at exit, takes a third of a short command's time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # A thread that calls Polars many times would otherwise wait 5 ms for its turn after each.
    sys.setswitchinterval(0.0005)
    logger = logging.getLogger("fogline")
    logger.setLevel(logging.INFO)
    logger.addHandler(_Notices())
    raise SystemExit(main())


class _Notices(logging.Handler):
    """Looks the stream up each time, since progress bars replace it while they are drawn."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 1 if the work cannot be done, 2 for a wrong argument, and 130 on Ctrl-C."""
    from cyclopts import CycloptsError

    _set_encoding()
    try:
        command, bound, _ = app.parse_args(arguments, print_error=True, exit_on_error=False)
        bound.apply_defaults()
        jobs = max(bound.arguments.get("jobs") or 0, 0) or None
        if jobs and "polars" not in sys.modules:  # Polars sizes its pool when it is imported.
            os.environ.setdefault("POLARS_MAX_THREADS", str(jobs))
        if workspace := bound.arguments.get("workspace"):
            _migrate(Path(workspace), jobs)
        command(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except CycloptsError:
        return _MISUSED
    except KeyboardInterrupt:
        print(
            "Stopped. What was stored is kept, and running again goes on from there.",
            file=sys.stderr,
        )
        return _INTERRUPTED
    except (FoglineError, OSError) as error:
        if _is_closed_pipe(error):
            # The reader, such as `head`, has had enough. Python's last flush must not fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        if os.environ.get("FOGLINE_DEBUG"):
            raise
        from fogline.cli.display import complain

        complain(error)
        return _MISUSED if isinstance(error, UsageError) else _FAILED
    return 0


def _is_closed_pipe(error: FoglineError | OSError) -> bool:
    if isinstance(error, FoglineError):
        return False
    is_as_on_windows = os.name == "nt" and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or is_as_on_windows


def _set_encoding() -> None:
    """Redirected output is UTF-8. Windows would choose a code page, which lacks many names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="replace")


def _migrate(workspace: Path, jobs: int | None) -> None:
    """Any command migrates an older workspace on opening it. Doing it here shows the progress."""
    from fogline.sources.found import MARKER

    if not (workspace.expanduser() / MARKER).exists():
        return
    from fogline.cli.display import Bars
    from fogline.workspace.store import Workspace

    with Bars() as progress:
        Workspace.open(workspace, jobs=jobs, progress=progress)
