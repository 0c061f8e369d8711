"""Every generator in one ensemble, and its evaluation."""

import json
import os
import re
import subprocess

import pytest

import redraft
from redraft.building.examples import make_examples
from redraft.building.holdout import oldest_first
from redraft.building.prototypes import PrototypeFinder
from redraft.conf.compose import compose_config
from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import parse_conversation
from redraft.evaluation.cases import sample_cases
from redraft.evaluation.evaluate import evaluate_model
from redraft.ranking.features import SONG_FEATURES
from redraft.text.overlap import f1
from support.logs import PROMPTS, SAMPLE, parsed, read_lines, run, talk, write_lines
from support.toys import GENERATORS

MARKUP = "<img src=x onerror=\"document.title='run'\">"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("members") / "model"
    small = [f"generator.{name}.{size}" for name in GENERATORS for size in ("embedding=32", "hidden=32")]
    others = ["generator.speaker.mmi=4", "memory=key_value", "train.max_epochs=5", "train.learning_rate=0.02"]
    logs = write_lines(path.with_name("logs.jsonl"), read_lines(SAMPLE)[::2])
    redraft.build(logs, path, [f"generator=[{','.join(GENERATORS)}]", *small, *others, "answer.suggestions=99"])
    return path


@pytest.fixture(scope="module")
def model(path):
    return redraft.load(path)


def test_every_member_drafts_and_a_batch_changes_no_answer(model):
    prompts = [prompt for prompt in read_lines(PROMPTS) if prompt["id"] != "off-topic"]
    drafts = model.draft(model.retriever([parsed("I forgot my password")]))
    assert [own[0].by for (own,) in drafts] == list(GENERATORS)
    firsts = [
        [answer.suggestions[0].text for answer in all_]
        for all_ in (model.reply_all(prompts), map(model.reply, prompts))
    ]
    assert firsts[0] == firsts[1]
    assert any(suggestion.skeleton for suggestion in model.reply(prompts[0]).suggestions)


def test_the_neural_editors_commands(path, shop_path):
    sentence = "You are welcome, have a nice day!"
    variations = run("vary", path, sentence, "--count", 2).stdout.splitlines()
    assert 0 < len(variations) <= 2 and sentence not in variations
    assert run("analogy", path, sentence, "--before", "Your order", "--after", "Your refund").stdout.strip()
    assert "generator=neural_editor" in run("vary", shop_path, sentence).stderr


def test_retnref_is_guided_by_the_logged_reply_only_in_training(model, path):
    config = compose_config(["generator=retnref"])
    examples = make_examples(oldest_first(read_conversations([path.with_name("logs.jsonl")])), config.scrub)[1]
    supply = PrototypeFinder(examples, len(examples), model.retriever.search).supply(config.generator["retnref"])
    first, guided = (
        sum(
            f1(example.template.words, examples[found[place]].template.words)
            for example, found in zip(examples, supply.retrieved, strict=True)
            if found
        )
        for place in (0, 1)
    )
    assert guided > 1.02 * first
    own = [
        (e.conversation, examples[row].conversation)
        for e, found in zip(examples, supply.retrieved, strict=True)
        for row in found
    ]
    assert not any(a is b for a, b in own)


def test_evaluation_compares_the_members_and_warns_of_turns_that_were_trained_on(model, path):
    result = evaluate_model(model, sample_cases(read_conversations([path.with_name("logs.jsonl")]), 30))
    assert (list(result.members), list(result.editing)) == (["retrieval", *GENERATORS], ["bm25", *GENERATORS])
    assert sum(member.wins for member in result.members.values()) == pytest.approx(100, abs=0.5)
    assert result.ensemble.intervals["f1"][0] < result.ensemble.f1 < result.ensemble.intervals["f1"][1]
    assert all(result.editing[name].perplexity > 1 for name in GENERATORS if name != "neural_editor")
    assert min(result.editing["seq2seq"].hits_at_1, result.memory_hits_at_1, result.ensemble.hits_at_1) > 20
    assert list(result.bounds) == ["neural_editor"]
    assert "overlap with the training data" in result.warnings[0]


def test_hits_are_counted_among_a_files_own_candidates(shop):
    prompt, reply = "I forgot my password", shop.reply(talk("I forgot my password")).suggestions[0].text
    for logged, rival, hits in ((reply, "Bananas.", 100), ("Bananas.", reply, 0)):
        conversation = talk(prompt, logged)
        conversation["messages"][1]["candidates"] = [rival, logged]
        result = evaluate_model(shop, sample_cases([parse_conversation(conversation)], 1))
        assert (result.ensemble.hits_at_1, result.editing["editor"].hits_at_1) == (hits, hits)


def test_the_report_in_a_browser(shop_path, tmp_path, chromium):
    logs = [talk(f"I forgot my password {MARKUP}", f"Try {MARKUP} now."), talk("Can I return this?", "Yes, you can.")]
    page = tmp_path / "report.html"
    result = run("evaluate", shop_path, write_lines(tmp_path / "new.jsonl", logs), "--report", page, "--json")
    assert (json.loads(result.stdout)["turns"], "Warning" in result.stderr) == (2, False)
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-first-run",
    ]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = [chromium, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert (shown.count("<svg"), "<img" in shown, "&lt;img src=x" in shown) == (2, False, True)
    assert not re.search("<title>run|https?://(?!www.w3.org|shop.example)", shown)


def test_songs_ensemble_ranks_two_retrieved_replies_and_one_written_from_them(tmp_path):
    logs = write_lines(tmp_path / "logs.jsonl", read_lines(SAMPLE)[::2])
    overrides = ["variant=song", "generator.multi_seq2seq.hidden=32", "train.max_epochs=2", "answer.suggestions=9"]
    redraft.build(logs, tmp_path / "model", overrides)
    model = redraft.load(tmp_path / "model")
    assert sum(one.by == "retrieval" for one in model.reply(talk("Can I return this?")).suggestions) <= 2
    ranker = model.directory.ranker
    used = {ranker.head.features[int(name[1:])] for name in ranker.scorer.get_score()}
    assert set() < used <= set(SONG_FEATURES)


def test_the_key_value_memory_can_be_retnrefs_retriever(tmp_path):
    logs = write_lines(tmp_path / "logs.jsonl", read_lines(SAMPLE)[::2])
    overrides = ["generator=retnref_plus", "memory=key_value", "retrieve.order=memory", "train.max_epochs=1"]
    redraft.build(logs, tmp_path / "model", overrides)
    model = redraft.load(tmp_path / "model")
    (found,) = model.retriever.search([parsed("Can I return this?")])
    scores = model.retriever.search.reply_vectors([one.template for one in found.prototypes]) @ found.recalled
    assert (scores.argmax(), model.directory.generators) == (0, ["retnref_plus"])
