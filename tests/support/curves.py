"""Reads training curves with TensorBoard's own reader."""

import tempfile
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from redraft.storage.places import Place


def curve(storage, member, tag="loss/validation"):
    root = Place.at(storage)
    with tempfile.TemporaryDirectory() as folder:
        for name in root.names():
            if f"tensorboard/{member}-" in name:
                Path(folder, Path(name).name).write_bytes((root / name).read_bytes())
        return EventAccumulator(folder, purge_orphaned_data=False).Reload().Scalars(tag)
