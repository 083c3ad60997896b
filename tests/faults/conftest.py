import pytest

import fogline
from sources.helpers import write_replays


@pytest.fixture(scope="session")
def replays(tmp_path_factory):
    return write_replays(tmp_path_factory.mktemp("replays"), 12)


@pytest.fixture(scope="session")
def undisturbed(replays, tmp_path_factory):
    """The workspace that `replays` give without vision when nothing goes wrong."""
    workspace = tmp_path_factory.mktemp("undisturbed")
    fogline.ingest(replays, workspace=workspace, vision=False)
    return workspace
