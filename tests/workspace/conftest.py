import pytest

import fogline


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "replays"


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def add(workspace):
    """Ingests paths, by default without vision."""

    def add(*paths, vision=False, **options):
        return fogline.ingest(paths, workspace=workspace, vision=vision, **options)

    return add


@pytest.fixture
def table(workspace):
    return lambda name: fogline.export(name, workspace=workspace).collect()
