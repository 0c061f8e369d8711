import pytest

from redraft.preprocessing.reader import SceneReader
from redraft.slots.lexicon import Lexicon


@pytest.fixture(scope="session")
def lexicon():
    fields = {"count", "city", "title", "year", "time", "order", "arrives", "total", "status", "balance"}
    return Lexicon(customers=100, words={"hi": 50, "order": 50}, proper=set(), fields=fields, phrases={})


@pytest.fixture(scope="session")
def reader(lexicon):
    return SceneReader(lexicon)
