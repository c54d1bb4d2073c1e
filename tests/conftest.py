from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of research corpora, which may not be redistributed with the project."""
    if not DATA.is_dir():
        pytest.skip("needs the research corpora in ../shared/data")
    return DATA
