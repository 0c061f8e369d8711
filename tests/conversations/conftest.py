import pytest

from redraft.conversations.reading import ReadOptions, ReadReport, read_conversations


@pytest.fixture
def report():
    return ReadReport()


@pytest.fixture
def read(tmp_path, report):
    """Saves text or bytes under a name and reads them back."""

    def read(content, name="logs.csv", require_replies=True, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_conversations([path], ReadOptions(**options), report, require_replies))

    return read


@pytest.fixture
def turns(read):
    """The same, with each conversation as a list of "u: ..." and "a: ..."."""

    def turns(*args, **options):
        return [[f"{m.role[0]}: {m.content}" for m in found.messages] for found in read(*args, **options)]

    return turns
