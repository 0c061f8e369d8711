"""Counts by customer. Whatever too few customers used may identify them, and is not stored."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from typing import Annotated, Generic, TypeVar

from pydantic import PlainSerializer

T = TypeVar("T", bound=Hashable)

StoredSet = Annotated[set[str], PlainSerializer(sorted)]  # sorted, so that equal builds give equal files


class Usage(Generic[T]):
    def __init__(self, uses: Iterable[tuple[str, Iterable[T]]] = ()) -> None:
        self._by_customer: defaultdict[str, set[T]] = defaultdict(set)
        for customer, items in uses:
            self.add(customer, items)

    def add(self, customer: str, items: Iterable[T]) -> None:
        self._by_customer[customer].update(items)

    def counts(self) -> Counter[T]:
        """Customers by item."""
        return Counter(chain.from_iterable(self._by_customer.values()))

    def shared_by(self, min_customers: int) -> dict[T, int]:
        return shared_by(self.counts(), min_customers)


def shared_by(customers: Mapping[T, int], min_customers: int) -> dict[T, int]:
    """Commonest first, in an order that does not depend on hashing."""
    kept = ((item, count) for item, count in customers.items() if count >= min_customers)
    return dict(sorted(kept, key=lambda entry: (-entry[1], str(entry[0]))))
