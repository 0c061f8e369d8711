"""Training curves, as TensorBoard's event files."""

import tempfile
import time
from pathlib import Path

from redraft.storage.places import Place
from redraft.training.job import Validation


def write_point(run: Place, examples_seen: int, validation: Validation) -> None:
    """Each point is a file of its own, since an object store cannot append. TensorBoard reads them in order."""
    from tensorboardX.proto.event_pb2 import Event  # slow to import
    from tensorboardX.record_writer import RecordWriter

    event = Event(wall_time=time.time(), step=examples_seen)
    for tag, value in (
        ("loss/training", validation.training_loss),
        ("loss/validation", validation.loss),
        ("examples_per_second", validation.examples_per_second),
    ):
        event.summary.value.add(tag=tag, simple_value=value)
    with tempfile.TemporaryDirectory() as folder:
        writer = RecordWriter(str(path := Path(folder, "events")))
        writer.write(event.SerializeToString())
        writer.close()
        (run / f"events.out.tfevents.{int(event.wall_time)}.{examples_seen:012}").write_bytes(path.read_bytes())
