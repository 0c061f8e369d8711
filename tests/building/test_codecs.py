"""Every kind of member is the same after it is loaded from the workspace."""

import numpy as np

from redraft.building.codecs import make_drafter_codec, make_heads_codec, make_member_codec, make_memory_codec
from redraft.conf.compose import compose_config
from redraft.models.drafting import Drafter
from redraft.models.mmi import Mmi, MmiWeights, reverse_settings
from redraft.models.registry import new_generator
from redraft.models.vocabulary import Vocabulary
from redraft.persona.memory import ProfileMemory
from redraft.retrieval.meaning import Heads, ReplyVectors
from redraft.storage.weights import weights_of

CONFIG = compose_config(["generator=seq2seq"])


def copy_through_codec(codec, member):
    member_codec = make_member_codec(codec)
    loaded, minutes = member_codec.decode(member_codec.encode((member, 1.5)))
    assert minutes == 1.5
    return loaded


def test_drafter_with_mmi_round_trips():
    settings = CONFIG.generator["seq2seq"]
    vocabulary = Vocabulary([" yes"], [" why"], ["0a"], [["Who?", "name"]], {"layers": [1, 2]})
    reverse_config, reverse_vocabulary = reverse_settings(settings), Vocabulary([" why"], [])
    reverse = new_generator(reverse_config, reverse_vocabulary)
    mmi = Mmi(reverse_config, reverse, reverse_vocabulary, MmiWeights(0.5, 0.25))
    drafter = Drafter("seq2seq", settings, new_generator(settings, vocabulary), vocabulary, CONFIG.generate, mmi)
    codec = make_drafter_codec("seq2seq", settings, CONFIG.generate)
    loaded = copy_through_codec(codec, drafter)
    assert (weights_of(loaded.model), weights_of(loaded.mmi.reverse)) == (
        weights_of(drafter.model),
        weights_of(reverse),
    )
    assert vars(loaded.vocabulary).items() <= vars(vocabulary).items()
    assert (loaded.mmi.weights, loaded.mmi.vocabulary.pieces) == (mmi.weights, reverse_vocabulary.pieces)
    assert copy_through_codec(codec, None) is None


def test_profile_memory_round_trips():
    memory = ProfileMemory(CONFIG.memory, ["cat", "dog"])
    loaded = copy_through_codec(make_memory_codec(CONFIG.memory), memory)
    assert (loaded.words, weights_of(loaded)) == (memory.words, weights_of(memory))


def test_encoder_heads_round_trip():
    heads, vectors = Heads(4), ReplyVectors({2**63: np.ones(4, np.float16)})
    loaded_heads, loaded_vectors = copy_through_codec(make_heads_codec(4), (heads, vectors))
    assert (weights_of(loaded_heads), loaded_vectors.to_bytes()) == (weights_of(heads), vectors.to_bytes())
