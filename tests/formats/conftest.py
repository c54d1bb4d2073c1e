import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file under a fresh folder, and return its path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        raw = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
        path.write_bytes(raw)
        return path

    return save
