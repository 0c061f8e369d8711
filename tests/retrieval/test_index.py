"""Both back ends pass the same tests."""

import random
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redraft.conf.schema import EmbeddedConfig, OpenSearchConfig
from redraft.errors import IndexUnavailableError
from redraft.retrieval.backends import open_index
from redraft.retrieval.index import Documents, Query
from redraft.text.tokens import words
from support.logs import free_port

EMBEDDED = EmbeddedConfig(backend="embedded")
DOCUMENTS = Documents(
    context=["where is order", "reset password", "where is shop", "订 单 {id}", "where is order", "a:b (c) or*"],
    reply=["on its way", "use link", "main street", "好 的", "on its way", "https://example.com/a?b"],
    tags=["uk", "uk web", "", "", "us", ""],
)


def server(url):
    return OpenSearchConfig(backend="opensearch", url=url, prefix="test", timeout_seconds=30, ca_file=None)


@pytest.fixture(scope="module", params=["embedded", "opensearch"])
def config(request):
    return EMBEDDED if request.param == "embedded" else server(request.getfixturevalue("opensearch_url"))


@pytest.fixture(scope="module")
def index(config):
    return open_index(config, uuid.uuid4().hex, DOCUMENTS)


def rows(index, size=10, **query):
    return [hit.row for hit in index.search([Query(size, **query)])[0]]


def test_better_matches_come_first_and_ties_by_row(index):
    assert rows(index, context={"where": 1, "order": 1}) == [0, 4, 2]
    assert rows(index, size=1, context={"where": 1, "order": 1}) == [0]


def test_boosts_weigh_the_fields(index):
    assert rows(index, context={"shop": 1}, reply={"link": 5}) == [1, 2]
    assert rows(index, context={"shop": 5}, reply={"link": 1}) == [2, 1]


def test_every_tag_must_be_there(index):
    assert rows(index, context={"where": 1, "reset": 1}, tags=["uk"]) == [1, 0]
    assert rows(index, context={"where": 1, "reset": 1}, tags=["uk", "web"]) == [1]
    assert rows(index, context={"shop": 1}, tags=["uk"]) == []


def test_terms_are_text_and_never_syntax(index):
    assert rows(index, context={"{id}": 1}) == rows(index, context={"单": 1}) == [3]
    assert rows(index, context={"or*": 1}) == rows(index, reply={"https://example.com/a?b": 1}) == [5]
    assert rows(index, context={"*": 1, "context:where": 1}) == rows(index) == []


def test_a_batch_keeps_its_order(index):
    found = index.search([Query(1, context={"shop": 1}), Query(1, context={"none": 1}), Query(1, context={"reset": 1})])
    assert [[hit.row for hit in hits] for hits in found] == [[2], [], [1]]
    assert index.search([]) == []


@settings(max_examples=12)
@given(st.text(min_size=1).filter(words))
def test_any_text_finds_itself(config, text):
    index = open_index(config, uuid.uuid4().hex, Documents(["", " ".join(words(text))], ["", ""], ["", ""]))
    assert rows(index, context=dict.fromkeys(words(text), 1.0)) == [1]


def test_the_back_ends_rank_alike(opensearch_url):
    rng = random.Random(0)
    texts = [" ".join(f"w{int(rng.paretovariate(0.6)) % 200}" for _ in range(rng.randint(3, 25))) for _ in range(1000)]
    documents = Documents(texts[:500], texts[500:], [""] * 500)
    queries = [
        Query(10, dict.fromkeys(texts[i].split(), 2.0), dict.fromkeys(texts[-i].split(), 0.7)) for i in range(30)
    ]
    ours, theirs = (open_index(c, "alike", documents).search(queries) for c in (EMBEDDED, server(opensearch_url)))
    assert [[hit.row for hit in hits] for hits in ours] == [[hit.row for hit in hits] for hits in theirs]


def test_a_half_loaded_index_is_completed(opensearch_url):
    open_index(
        server(opensearch_url), "half", Documents(DOCUMENTS.context[:2], DOCUMENTS.reply[:2], DOCUMENTS.tags[:2])
    )
    assert rows(open_index(server(opensearch_url), "half", DOCUMENTS), context={"where": 1}) == [0, 2, 4]


def test_a_server_that_is_down_is_an_error_and_not_an_empty_result():
    with pytest.raises(IndexUnavailableError, match="cannot be reached"):
        open_index(server(f"http://127.0.0.1:{free_port()}"), "down", DOCUMENTS)
