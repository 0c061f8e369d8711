"""Pretrained networks, by Hugging Face name or folder. A model directory keeps all of one, and needs no hub later."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pydantic import BaseModel
from tokenizers import Tokenizer
from torch import Tensor, nn

from redraft.errors import ConfigError


def _transformers() -> Any:
    try:
        import transformers
    except ModuleNotFoundError:
        raise ConfigError(
            "pretrained models need transformers: run `pip install '.[pretrained]'` in the clone"
        ) from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


@contextmanager
def _naming_failures(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise ConfigError(f"cannot load the pretrained model {name}: {str(error).splitlines()[0]}") from None


class Architecture(BaseModel):
    """All but the weights. It names a class of transformers, and never code of its own."""

    config: dict[str, Any]
    tokenizer: str

    @classmethod
    def fetch(cls, name: str, *, writes: bool) -> "Architecture":
        transformers = _transformers()
        with _naming_failures(name):
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            written, _ = type(config).get_config_dict(name)  # a loaded config is normalised, and would not load alike
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        if config.is_encoder_decoder != writes:
            raise ConfigError(f"{name} is not {'an encoder-decoder' if writes else 'a sentence encoder'}")
        settings = {key: value for key, value in written.items() if not key.startswith("_")}
        return cls(config=settings, tokenizer=tokenizer.to_str())

    def new_tokenizer(self, max_tokens: int) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.tokenizer)
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens, direction="left")
        return tokenizer

    def network(self, weights_from: str | None = None) -> Any:
        """With random weights, unless they are those of a pretrained model."""
        transformers = _transformers()
        config = transformers.AutoConfig.for_model(**self.config)
        kind = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModel
        if weights_from is None:
            return _saving_once(kind.from_config(config, dtype="float32"))
        with _naming_failures(weights_from):
            return _saving_once(
                kind.from_pretrained(weights_from, use_safetensors=True, trust_remote_code=False, dtype="float32")
            )


def _saving_once(network: nn.Module) -> nn.Module:
    """safetensors refuses tensors that share memory, as tied embeddings do. So the state has only the first name."""
    firsts: dict[int, str] = {}
    named = network.named_parameters(remove_duplicate=False)
    aliases = {name: first for name, weight in named if (first := firsts.setdefault(id(weight), name)) != name}
    network.register_state_dict_post_hook(partial(_drop, aliases))
    network.register_load_state_dict_pre_hook(partial(_restore, aliases))
    return network


def _drop(aliases: dict[str, str], _: nn.Module, state: dict[str, Tensor], prefix: str, *__: object) -> None:
    for name, first in aliases.items():
        if state[prefix + name].data_ptr() == state[prefix + first].data_ptr():  # loading may have untied them
            del state[prefix + name]


def _restore(aliases: dict[str, str], _: nn.Module, state: dict[str, Tensor], prefix: str, *__: object) -> None:
    for name, first in aliases.items():
        state.setdefault(prefix + name, state[prefix + first])
