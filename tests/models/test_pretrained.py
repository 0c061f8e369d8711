"""The real flan-t5-small and all-MiniLM-L6-v2, which the first run downloads."""

import json
import os

import pytest
import torch

import redraft
from redraft.models.beam import BeamSearch
from redraft.models.hub import Architecture
from redraft.models.items import Exemplar, Item
from redraft.models.registry import new_generator, untrained_generator
from redraft.models.vocabulary import Vocabulary
from redraft.slots.template import parse_template
from redraft.state.purging import purge
from redraft.storage.weights import weights_of, with_weights
from support.logs import PROMPTS, SAMPLE, read_lines, run, talk, write_lines
from support.toys import settings_of

REPLIES = ["Try {film:tool|verbatim|0|0} or {film:tool|verbatim|1|1}.", "Which city?", "Enjoy it."]
PIECES = [parse_template(reply).pieces for reply in REPLIES]


@pytest.fixture(scope="module")
def toy():
    settings = settings_of("pretrained")
    architecture = Architecture.fetch(settings.name, writes=True).model_dump()
    vocabulary = Vocabulary(
        [piece for pieces in PIECES for piece in pieces], [" films", " weather"], architecture=architecture
    )
    targets = list(map(vocabulary.encode_reply, PIECES))
    asked = {"films": targets[2], "weather": targets[1]}
    items = [Item([vocabulary.encode_terms([word] * 3)], prototypes=[Exemplar(reply)]) for word, reply in asked.items()]
    torch.manual_seed(0)
    return untrained_generator(settings, vocabulary).eval(), items, targets[:2]


def test_it_ignores_padding(toy):
    model, items, targets = toy
    alone = torch.cat([model.surprisal([item], [target]) for item, target in zip(items, targets, strict=True)])
    assert torch.allclose(model.surprisal(items, targets), alone, atol=1e-4)


def test_it_survives_being_saved_and_loaded_twice(toy):
    model, items, targets = toy
    loaded = model
    for _ in range(2):  # from the trainer to the build, and from there to the model directory
        loaded = with_weights(new_generator(model._config, model._vocabulary), weights_of(loaded))
    assert torch.equal(loaded.surprisal(items, targets), model.surprisal(items, targets))


def test_it_learns_a_batch_and_gives_two_slots_of_a_field_two_values(toy):
    model, items, targets = toy
    optimizer = torch.optim.Adam(model.parameters(), 5e-4, fused=True)
    for _ in range(20):
        optimizer.zero_grad()
        model(items, targets).backward()
        optimizer.step()
    assert [found[0].tokens for found in model.write(items, BeamSearch(2, 10))] == targets
    assert model.write(items[:1], BeamSearch(1, 2)) == [[]]  # it is dropped, and not cut


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pretrained")
    faq = [talk("Is my information safe with you?", "We encrypt everything."), talk("Do you have a showroom?", "No.")]
    overrides = [
        "generator=pretrained",
        "encoder=minilm",
        "train.minutes=0.01",
        "generate.beam=1",
        "holdout.max_replies=20",
    ]
    overrides += ["generator.pretrained.max_length=20"]
    logs = write_lines(folder / "logs.jsonl", read_lines(SAMPLE)[::6])
    redraft.build(logs, folder / "model", overrides, faq=[write_lines(folder / "faq.jsonl", faq)])
    return folder / "model"


def test_a_built_model_answers_with_no_hub_and_matches_by_meaning(path, tmp_path):
    prompts = write_lines(
        tmp_path / "prompts.jsonl", [read_lines(PROMPTS)[0], talk("Will you keep my personal details secure?")]
    )
    result = run("reply", path, prompts, env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)})
    arrival, safety = map(json.loads, result.stdout.splitlines())
    assert ("58342" in arrival["suggestions"][0]["text"], safety["reply"]) == (True, "We encrypt everything.")
    assert {"generator-pretrained.safetensors", "encoder-heads.safetensors"} <= {file.name for file in path.iterdir()}


def test_the_encoder_finds_no_forgotten_reply_and_purge_removes_its_vector(path, tmp_path):
    (tmp_path / "state").mkdir()
    model = redraft.load(path, ["answer.suggestions=99"], state=tmp_path / "state")
    model.drafters, prompt = [], talk("I forgot my password")
    best = model.reply(prompt).suggestions[0]
    model.forget(id=best.source.id)
    assert best.text not in [one.text for one in model.reply(prompt).suggestions]
    purge(model.directory, tmp_path / "purged")
    sizes = [(folder / "encoder-replies.safetensors").stat().st_size for folder in (tmp_path / "purged", path)]
    assert sizes[0] < sizes[1]


def test_a_model_of_the_wrong_kind_fails_before_the_build(tmp_path):
    with pytest.raises(redraft.RedraftError, match="not a sentence encoder"):
        redraft.build(SAMPLE, tmp_path / "model", ["encoder=minilm", "encoder.name=google/flan-t5-small"])
    with pytest.raises(redraft.RedraftError, match="cannot load"):
        redraft.build(SAMPLE, tmp_path / "model", ["generator=pretrained", f"generator.pretrained.name={tmp_path}"])
