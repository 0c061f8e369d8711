"""Every generator in the real training loop: on two workers, and in mixed precision."""

import math
import multiprocessing
import os
from functools import partial

import pytest
import torch

from redraft.conf.compose import compose_config
from redraft.training import loop
from redraft.training.data import TrainingData
from redraft.training.job import Job
from redraft.training.loop import Run
from support.toys import GENERATORS, ITEMS, TARGETS, make

MODELS = {name: partial(make, name) for name in GENERATORS} | {
    "cascade": partial(make, "skeleton", integration="cascaded")
}


def trained(name, *overrides):
    data = TrainingData(ITEMS * 4, TARGETS * 4, range(9), range(9, 12))  # the last batch has one item, for two workers
    train = compose_config(["train.max_epochs=3", "train.learning_rate=0.01", *overrides]).train
    return Run(Job(name, MODELS[name], data, train, 0), torch.device("cpu")).finish(lambda _: None)


def as_worker(folder, rank):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.distributed.init_process_group("gloo", f"file://{folder}/store", world_size=2, rank=rank)
    return {name: trained(name) for name in MODELS}


def test_two_workers_end_with_the_same_weights_and_with_one_workers_loss(tmp_path):
    with multiprocessing.get_context("fork").Pool(2) as workers:
        first, second = workers.map_async(partial(as_worker, tmp_path), [0, 1], chunksize=1).get(120)
    assert [name for name in MODELS if first[name].weights != second[name].weights] == []
    for name in ("seq2seq", "editor", "multi_seq2seq", "generative_memory"):  # which draw nothing at random
        assert first[name].validation.loss == pytest.approx(trained(name).validation.loss, abs=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_mixed_precision_learns_as_full_precision_does(name, monkeypatch):
    monkeypatch.setattr(loop, "_GAIN_FROM_MIXED", ("cpu",))
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # it has no bfloat16 LSTM for most CPUs
    mixed, full = trained(name), trained(name, "train.mixed_precision=false")
    assert mixed.weights != full.weights
    assert math.isclose(mixed.validation.loss, full.validation.loss, rel_tol=0.1)
