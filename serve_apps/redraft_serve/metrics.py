"""Prometheus metrics. Each ingress replica counts its own, and a scrape of any one gives them all."""

from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, generate_latest

from redraft.conversations.answer import Answer

_SECONDS = (0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics:
    def __init__(self, fingerprint: str) -> None:
        own = self._registry = CollectorRegistry()
        self.requests = Counter("redraft_requests", "HTTP requests", ["route", "status"], registry=own)
        self.request_seconds = Histogram(
            "redraft_request_seconds", "Time to answer", ["route"], registry=own, buckets=_SECONDS
        )
        self.stage_seconds = Histogram(
            "redraft_stage_seconds", "A batch's time in a stage", ["stage"], registry=own, buckets=_SECONDS
        )
        self.waiting = Gauge("redraft_waiting", "Conversations that wait for a batch", registry=own)
        self._answers = Counter("redraft_answers", "Replied, or why it abstained", ["outcome"], registry=own)
        self._wins = Counter("redraft_wins", "First suggestions, by who offered them", ["member"], registry=own)
        self._degraded = Counter("redraft_degraded", "Answers made without a generator", ["generator"], registry=own)
        Gauge("redraft_model_info", "The model that answers", ["fingerprint"], registry=own).labels(fingerprint).set(1)

    def expect(self, generators: Iterable[str]) -> None:
        """A series that starts at zero shows its first rise."""
        for name in generators:
            self._degraded.labels(name)

    def count(self, answer: Answer) -> None:
        self._answers.labels(answer.abstained or "replied").inc()
        for best in answer.suggestions[:1]:
            kind, dash, _ = best.source.id.partition("-")
            self._wins.labels(kind if dash else best.by).inc()  # taught, faq, retrieval, or a generator
        for name in answer.degraded:
            self._degraded.labels(name).inc()

    def families(self) -> list[Metric]:
        return list(self._registry.collect())


class _Merged:
    def __init__(self, by_replica: Mapping[str, list[Metric]]) -> None:
        self._by_replica = by_replica

    def collect(self) -> Iterable[Metric]:
        merged: dict[str, Metric] = {}
        for replica, families in self._by_replica.items():
            for family in families:
                target = merged.setdefault(family.name, Metric(family.name, family.documentation, family.type))
                for sample in family.samples:
                    if not sample.name.endswith("_created"):
                        target.add_sample(sample.name, {**sample.labels, "replica": replica}, sample.value)
        return merged.values()


def exposition(by_replica: Mapping[str, list[Metric]]) -> bytes:
    return generate_latest(_Merged(by_replica))
