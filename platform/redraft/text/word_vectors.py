"""Static word vectors, which know that "kids" are "children". They ship in the WordLlama package and need no network.

A vector's length says how much its word tells: about 6 for "get" and 18 for "password".
"""

import zlib
from functools import cache, lru_cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from redraft.text.tokens import is_cjk

Vectors = NDArray[np.float32]

SIZE = 256
FULL_LENGTH = 16.0  # of a word that is as telling as any
_MAX_LENGTH = 20.0  # a rare word has many pieces, whose sum would drown the rest of its sentence
_CHINESE_LENGTH = 12.0


@lru_cache(maxsize=2**14)
def word_vector(word: str) -> Vectors:
    """The table knows little Chinese, so a Chinese word gets a random vector of its own and resembles no other."""
    if is_cjk(word):
        noise = np.random.default_rng(zlib.crc32(word.encode())).standard_normal(SIZE, dtype=np.float32)
        return unit(noise) * _CHINESE_LENGTH
    tokenizer, table = _load()
    vector: Vectors = table[tokenizer.encode(word, add_special_tokens=False).ids].sum(axis=0, dtype=np.float32)
    return vector * min(1.0, _MAX_LENGTH / max(float(np.linalg.norm(vector)), 1e-6))


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled


@cache
def _load() -> tuple[Tokenizer, NDArray[np.float16]]:
    """Reads the package's two files: importing it would configure logging, and its loader may go to the network."""
    package = distribution("wordllama")
    tokenizer = Tokenizer.from_file(str(package.locate_file("wordllama/tokenizers/l2_supercat_tokenizer_config.json")))
    weights = load_file(str(package.locate_file(f"wordllama/weights/l2_supercat_{SIZE}.safetensors")))
    return tokenizer, weights["embedding.weight"]
