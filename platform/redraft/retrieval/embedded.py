"""The default index: tantivy, in memory. It is rebuilt on opening, at about 100,000 replies a second."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import tantivy
from tantivy import Occur

from redraft.process import usable_cores
from redraft.retrieval.index import Documents, Hit, Query

_FIELDS = ("context", "reply", "tags")
_WORTH_THREADS = 8


class EmbeddedIndex:
    def __init__(self, documents: Documents) -> None:
        builder = tantivy.SchemaBuilder()
        for field in _FIELDS:
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        builder.add_unsigned_field("row", fast=True)
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema)
        self.add(documents)

    def add(self, documents: Documents) -> None:
        # One thread and a large heap give one segment in row order, and so a fixed order among equal scores.
        writer = self._index.writer(heap_size=1_000_000_000, num_threads=1)
        for row, context, reply, tags in zip(
            documents.rows, documents.context, documents.reply, documents.tags, strict=True
        ):
            document = tantivy.Document()
            document.add_unsigned("row", row)
            document.add_text("context", context)
            document.add_text("reply", reply)
            document.add_text("tags", tags)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        if len(queries) < _WORTH_THREADS:
            return list(map(self._search, queries))
        with ThreadPoolExecutor(min(usable_cores(), 4)) as threads:  # tantivy searches without the GIL
            return list(threads.map(self._search, queries))

    def restore(self) -> None:
        """It lives in this process, so nothing is lost."""

    def check(self) -> None:
        """It lives in this process, so it always answers."""

    def _search(self, query: Query) -> list[Hit]:
        clauses = [
            (Occur.Should, tantivy.Query.boost_query(self._term(field, term), boost))
            for field, boosts in (("context", query.context), ("reply", query.reply))
            for term, boost in boosts.items()
        ]
        wanted = tantivy.Query.boolean_query(clauses)
        if query.tags:
            filters = [
                (Occur.Must, tantivy.Query.const_score_query(self._term("tags", tag), 0.0)) for tag in query.tags
            ]
            wanted = tantivy.Query.boolean_query([(Occur.Must, wanted), *filters])
        if query.untagged_only:
            tagged = tantivy.Query.regex_query(self._schema, "tags", ".+")
            wanted = tantivy.Query.boolean_query([(Occur.Must, wanted), (Occur.MustNot, tagged)])
        hits = self._searcher.search(wanted, query.size, count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        return [Hit(int(row or 0), score) for row, (score, _) in zip(rows, hits, strict=True)]

    def _term(self, field: str, term: str) -> tantivy.Query:
        return tantivy.Query.term_query(self._schema, field, term, index_option="freq")
