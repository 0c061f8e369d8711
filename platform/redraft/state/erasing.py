"""Erases one customer from a model, its state and its search indexes."""

from collections.abc import Iterator

from pydantic import BaseModel

from redraft.conf.schema import OpenSearchConfig
from redraft.knowledge.table import owner_term
from redraft.retrieval.origins import customer_digest
from redraft.state.bans import Bans
from redraft.state.changes import Added
from redraft.state.forgetting import forget
from redraft.state.purging import purge
from redraft.state.requests import Forget
from redraft.state.shelf import Shelf
from redraft.storage.files import check_destination
from redraft.storage.model import ModelDirectory


class ErasureReceipt(BaseModel):
    """What an erasure removed, from where, and what it could not remove."""

    customer: str
    model: str
    state: str
    repeated: bool  # whether the customer had been forgotten before
    model_replies: int
    added_replies: int
    lessons: int
    records: int
    index_rows: dict[str, int]  # by OpenSearch index; these include the rows of what was forgotten earlier
    remaining: list[str]

    def format_lines(self) -> Iterator[str]:
        yield f"Erased customer {self.customer}{', who was already forgotten' * self.repeated}."
        yield f"  {self.model}: removed {self.model_replies:,} replies and {self.records:,} knowledge base records"
        yield f"  {self.state}: removed {self.added_replies:,} added replies and {self.lessons:,} lessons"
        for index, row_count in self.index_rows.items():
            yield f"  OpenSearch index {index}: removed {row_count:,} rows"
        yield "Builds and imports with this state leave the customer out. What remains:"
        yield from (f"  {item}" for item in self.remaining)


def erase_customer(model: ModelDirectory, customer: str, *, allow_missing: bool = False) -> ErasureReceipt:
    """Rewrites `model` in place. The ban comes first and the model last, so an interrupted erasure can be run again."""
    request = Forget.of(customer=customer, allow_missing=allow_missing)
    check_destination(model.location)
    forgot = forget(model, request)
    bans, additions = Bans.read(model.journal), model.journal.read(Added).values()
    shelf, facts = Shelf(model, additions, bans), model.facts()
    owner = customer_digest(customer)
    added_count = sum(one.customer == owner for added in additions for row in added.pairs for one in shelf.origins(row))
    record_rows = facts.find_rows(bans.covers_record_owner) if facts else []
    record_count = len(facts.find_rows(owner_term(customer).__eq__)) if facts else 0
    index_rows = {}
    if model.has_logs and isinstance(config := model.config.index, OpenSearchConfig):
        from redraft.retrieval.opensearch_server import Server  # the client is slow to import

        # Deleting the whole index would stop a service that is still using it.
        rows = {model.index_name: [row for row, _ in shelf.all_stored() if not shelf.offered(row)]}
        rows |= {model.facts_index_name: record_rows} if facts else {}
        index_rows = {
            (index := f"{config.prefix}-{name}"): Server(config).delete_rows(index, rows[name]) for name in rows
        }
    purge(model.reopen(with_overrides=False), model.location)
    remaining = [
        *["what their conversations taught the weights and the word counts, until a rebuild"] * model.has_logs,
        "older models and copies of this one, until `redraft purge`; with this state they give none of these replies",
        "the memory of a running service and its copy of the model, until it is restarted or gets SIGHUP",
        *["the OpenSearch indexes of older models, until `redraft prune`"] * bool(index_rows),
        "your own log files, facts files and backups",
    ]
    return ErasureReceipt(
        customer=customer,
        model=model.files.location,
        state=str(model.journal.place),
        repeated=forgot.repeated,
        model_replies=forgot.logged - added_count,
        added_replies=added_count,
        lessons=forgot.taught,
        records=record_count,
        index_rows=index_rows,
        remaining=remaining,
    )
