import pytest

import fogline


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def ingest(workspace):
    return lambda *paths, **options: fogline.ingest(paths, workspace=workspace, **options)
