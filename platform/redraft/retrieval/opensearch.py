"""The same index on an OpenSearch server. Queries are term clauses, so no text is ever parsed as query syntax."""

import time
from collections.abc import Sequence
from typing import Any

from opensearchpy import RequestError, helpers

from redraft.conf.schema import OpenSearchConfig
from redraft.errors import IndexUnavailableError
from redraft.retrieval.index import Documents, Hit, Query
from redraft.retrieval.opensearch_server import Server

INDEX_VERSION = 1

_STALLED_SECONDS = 15  # after which another process's load is taken over
_LOADING = "index.blocks.read"  # set until every row is in, so that no search is answered from a part
_TERMS = {"type": "text", "analyzer": "terms", "index_options": "freqs"}
_DEFINITION = {
    "settings": {
        _LOADING: True,
        "number_of_shards": 1,  # one set of term statistics, as in the embedded index
        "auto_expand_replicas": "0-1",
        "analysis": {
            "analyzer": {"terms": {"tokenizer": "long_whitespace"}},
            "tokenizer": {"long_whitespace": {"type": "whitespace", "max_token_length": 4096}},
        },
    },
    "mappings": {
        "dynamic": "strict",
        "_meta": {"format_version": INDEX_VERSION},
        "properties": {"context": _TERMS, "reply": _TERMS, "tags": _TERMS, "row": {"type": "integer", "index": False}},
    },
}


class OpenSearchIndex:
    def __init__(self, config: OpenSearchConfig, fingerprint: str, documents: Documents) -> None:
        self.name, self._server, self._parts = f"{config.prefix}-{fingerprint}", Server(config), [documents]
        self._client = self._server.client
        self.restore()

    def add(self, documents: Documents) -> None:
        self.restore(documents)
        self._parts.append(documents)

    def restore(self, *more: Documents) -> None:
        """Of several processes, the one that creates the index loads it, and the others wait."""
        with self._server.naming_failures():
            if self._create() or not self._wait_for_load():
                for part in self._parts:
                    self._load(part)
                self._client.indices.put_settings(index=self.name, body={_LOADING: None})
            for part in (*self._parts, *more):
                if part.rows and self._count(part) < len(part.rows):
                    self._load(part)

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        if not queries:
            return []
        with self._server.naming_failures():
            responses = self._client.msearch(
                index=self.name,
                body=[line for query in queries for line in ({}, _request(query))],
                filter_path="responses.status,responses.error.type,responses._shards.failed,responses.hits.hits.sort",
            )["responses"]
        for response in responses:
            if response["status"] != 200 or response["_shards"]["failed"]:
                cause = response.get("error", {}).get("type", "a shard failed")
                raise IndexUnavailableError(f"{self._server} could not search {self.name}: {cause}")
        found = (response.get("hits", {}).get("hits", []) for response in responses)
        return [[Hit(row=hit["sort"][1], score=hit["sort"][0]) for hit in hits] for hits in found]

    def check(self) -> None:
        self.search([Query(size=1)])

    def _create(self) -> bool:
        try:
            return not self._client.indices.exists(index=self.name) and bool(
                self._client.indices.create(index=self.name, body=_DEFINITION)
            )
        except RequestError as error:
            if error.error != "resource_already_exists_exception":
                raise
            return False

    def _wait_for_load(self) -> bool:
        """False if whoever was loading has stopped."""
        loaded, since = None, time.monotonic()
        while self._client.indices.get_settings(index=self.name, name=_LOADING):
            now = self._client.indices.stats(
                index=self.name, metric="indexing", filter_path="_all.primaries.*.index_total"
            )
            if now != loaded:
                loaded, since = now, time.monotonic()
            elif time.monotonic() - since > _STALLED_SECONDS:
                return False
            time.sleep(0.2)
        return True

    def _count(self, documents: Documents) -> int:
        query = {"range": {"row": {"gte": documents.rows[0], "lte": documents.rows[-1]}}}
        return int(self._client.count(index=self.name, body={"query": query})["count"])

    def _load(self, documents: Documents) -> None:
        """Rows are ids, so a repeated or concurrent load does no harm."""
        columns = zip(documents.rows, documents.context, documents.reply, documents.tags, strict=True)
        actions = (
            {"_op_type": "create", "_id": row, "row": row, "context": context, "reply": reply, "tags": tags}
            for row, context, reply, tags in columns
        )
        outcomes = helpers.streaming_bulk(
            self._client, actions, index=self.name, chunk_size=2000, max_retries=5, raise_on_error=False
        )
        # A failure quotes its document, so only its status is passed on. 409 is a row that was already loaded.
        if statuses := {outcome["create"]["status"] for ok, outcome in outcomes if not ok} - {409}:
            raise IndexUnavailableError(f"{self._server} refused rows, with status {min(statuses)}")
        self._client.indices.refresh(index=self.name)


def _request(query: Query) -> dict[str, Any]:
    clauses = [
        {"term": {field: {"value": term, "boost": boost}}}
        for field, boosts in (("context", query.context), ("reply", query.reply))
        for term, boost in boosts.items()
    ]
    filters: list[dict[str, Any]] = [{"term": {"tags": tag}} for tag in query.tags]
    if query.untagged_only:
        filters.append({"bool": {"must_not": {"regexp": {"tags": ".+"}}}})
    return {
        "size": query.size,
        "query": {"bool": {"should": clauses or [{"match_none": {}}], "minimum_should_match": 1, "filter": filters}},
        "sort": ["_score", "row"],
        "stored_fields": "_none_",
        "track_total_hits": False,
    }
