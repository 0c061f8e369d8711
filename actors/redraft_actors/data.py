"""Maps a function over the parts of a corpus with Ray Data. Parts name their files, so only results travel."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import ray
import ray.data
from ray.exceptions import RayError

from redraft.building.compute import Part, Result
from redraft.errors import ClusterError, RedraftError
from redraft.process import collecting_rarely
from redraft.progress import meter
from redraft_actors.cluster import quieten


def map_on_ray(
    work: Callable[[Part], Result], parts: Sequence[Part], description: str, *, on_this_machine: bool
) -> Iterator[Result]:
    quieten("ray.data")
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars, context.execution_options.preserve_order = False, True
    placement: dict[str, Any] = {"num_cpus": 1}
    if on_this_machine:  # which may be a head that offers no CPU
        here = ray.get_runtime_context().get_node_id()
        cpus = next(int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["NodeID"] == here)
        pool = ray.data.TaskPoolStrategy(size=min(max(cpus, 1), len(parts)))
        placement = {"num_cpus": min(cpus, 1), "label_selector": {"ray.io/node-id": here}, "compute": pool}
    dataset = ray.data.from_items([{"part": pickle.dumps(part)} for part in parts], override_num_blocks=len(parts))
    results = dataset.map(partial(_run, ray.put(work)), **placement)
    with meter(description) as show:
        try:
            for done, row in enumerate(results.iter_rows(), 1):
                if isinstance(result := pickle.loads(row["result"]), RedraftError):
                    raise result
                show(done / len(parts), "")
                yield result
        except RayError as error:
            raise ClusterError(f"{description} failed on the cluster: {error}") from None


def _run(work: "ray.ObjectRef[Any]", row: dict[str, bytes]) -> dict[str, bytes]:
    try:
        with collecting_rarely():
            return {"result": pickle.dumps(ray.get(work)(pickle.loads(row["part"])))}
    except RedraftError as error:  # as a result, it reaches the user with its own message
        return {"result": pickle.dumps(error)}
