"""Generators by the name that a config's `model` uses."""

from redraft.conf.schema import GeneratorConfig
from redraft.models.coreqa import CoreQa
from redraft.models.editor import Editor
from redraft.models.exemplar import ExemplarEncoderDecoder
from redraft.models.generative_memory import GenerativeProfileMemory
from redraft.models.generator import Writer
from redraft.models.hmn import HeterogeneousMemoryNetwork
from redraft.models.multi_seq2seq import MultiSeq2Seq
from redraft.models.neural_editor import NeuralEditor
from redraft.models.pretrained import Pretrained
from redraft.models.profile import ProfileModel
from redraft.models.re3sum import Re3Sum
from redraft.models.retnref import RetNRef
from redraft.models.seq2seq import Seq2Seq
from redraft.models.skeleton import SkeletonToResponse
from redraft.models.speaker import SpeakerModel
from redraft.models.vocabulary import Vocabulary

GENERATORS: dict[str, type[Writer]] = {
    "editor": Editor,
    "seq2seq": Seq2Seq,
    "retnref": RetNRef,
    "exemplar": ExemplarEncoderDecoder,
    "re3sum": Re3Sum,
    "multi_seq2seq": MultiSeq2Seq,
    "skeleton": SkeletonToResponse,
    "neural_editor": NeuralEditor,
    "hmn": HeterogeneousMemoryNetwork,
    "coreqa": CoreQa,
    "speaker": SpeakerModel,
    "generative_memory": GenerativeProfileMemory,
    "profile": ProfileModel,
    "pretrained": Pretrained,
}


def new_generator(config: GeneratorConfig, vocabulary: Vocabulary) -> Writer:
    return GENERATORS[config.model](config, vocabulary)


def untrained_generator(config: GeneratorConfig, vocabulary: Vocabulary) -> Writer:
    return new_generator(config, vocabulary).ready_to_train()
