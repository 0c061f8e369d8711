"""Encodes a build's replies with the sentence encoder, and trains its heads."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from redraft.building.examples import Example
from redraft.building.generators import run_job, trained_part
from redraft.building.keys import ENCODER
from redraft.conf.schema import Config, EncoderConfig
from redraft.models.hub import Architecture
from redraft.process import torch_threads, usable_cores
from redraft.retrieval.encoder import SentenceEncoder
from redraft.retrieval.meaning import Heads, ReplyVectors, message_text, reply_text
from redraft.storage.weights import with_weights
from redraft.training.data import PairedData
from redraft.training.job import Job, Trainer
from redraft.training.loop import choose_device

_EPOCHS = 12
_FEWEST = 30  # examples; with fewer, the heads stay as they start


def pretrained_encoder(settings: EncoderConfig) -> SentenceEncoder:
    return SentenceEncoder(Architecture.fetch(settings.name, writes=False), weights_from=settings.name)


def learn_meaning(
    training: Sequence[Example], held_out: Sequence[Example], encoder: SentenceEncoder, config: Config, trainer: Trainer
) -> tuple[Heads, ReplyVectors]:
    assert config.encoder
    examples = training[-config.encoder.max_messages :]
    templates = list(dict.fromkeys(example.template for example in (*training, *held_out)))
    messages = list(dict.fromkeys(message_text(example.situation) for example in examples))
    with torch_threads(usable_cores()):
        encoder.to(choose_device("cpu" if config.train.device == "cpu" else "auto"))
        by_reply = dict(zip(templates, encoder.vectors([*map(reply_text, templates)], "Encoding replies"), strict=True))
        by_message = dict(zip(messages, encoder.vectors(messages, "Encoding messages"), strict=True))
        encoder.cpu()
    replies = ReplyVectors(
        (ReplyVectors.key(str(reply)), vector.astype(np.float16)) for reply, vector in by_reply.items()
    )
    new_model, trained = partial(Heads, encoder.size), trained_part(examples)
    if trained < _FEWEST:
        return new_model().eval(), replies
    items, targets = [by_message[message_text(e.situation)] for e in examples], [by_reply[e.template] for e in examples]
    data = PairedData(items, targets, range(trained), range(trained, len(examples)))
    limits = {
        "minutes": min(config.train.minutes, 1),
        "max_epochs": min(config.train.max_epochs, _EPOCHS),
        "learning_rate": 0.001,
    }
    job = Job(ENCODER, new_model, data, config.train.model_copy(update=limits), config.seed)
    return with_weights(new_model(), run_job(job, trainer).weights), replies
