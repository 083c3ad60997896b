"""Eras: the sets of rules whose games may be pooled."""

MAIN_ERA = "12-worker"


def era_of(*, starting_workers: int, major_version: int) -> str:
    # Version 4.0 removed the Mothership Core, which otherwise passes for a strategy.
    # Version 0 is that of a recent game on the China server, if its metadata is lost too.
    if starting_workers == 12 and 0 < major_version < 4:
        return "12-worker-3.x"
    return f"{starting_workers}-worker"
