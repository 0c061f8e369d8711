import json
import shutil
from pathlib import Path

import pytest

import redraft
from redraft.building.examples import make_examples
from redraft.building.holdout import oldest_first, split
from redraft.conf.compose import compose_config
from redraft.conversations.identity import customer_of
from redraft.conversations.schema import parse_conversation
from redraft.errors import DataError, ModelError
from redraft.storage import files
from support import messy_export
from support.logs import PROMPTS, SAMPLE, TINY_EDITOR, read_lines, talk, write_lines

NONE = ["generator=none"]
HOURS = "We answer from 9 to 6.\nCall 555-0199."


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def faq(tmp_path):
    path = tmp_path / "faq.csv"
    path.write_text(
        f'question,answer\nWhat are your opening hours?,"{HOURS}"\nDo you sell gift cards?,"Yes, from $10."\n'
    )
    return path


@pytest.fixture
def existing(shop_path, tmp_path):
    return Path(shutil.copytree(shop_path, tmp_path / "models" / "model"))


def test_ten_conversations_are_told_what_is_too_little(tmp_path):
    with pytest.raises(DataError, match=r"too little .* to 10 customers, .* 12 customers are needed.*--faq"):
        redraft.build(write_lines(tmp_path / "ten.jsonl", read_lines(SAMPLE)[:10]), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_a_bad_line_is_named_and_the_model_stays(existing, tmp_path):
    before, logs = contents(existing), tmp_path / "logs.jsonl"
    logs.write_text(SAMPLE.read_text() + '{"messages": 3}\n')
    with pytest.raises(DataError, match=r"logs\.jsonl.*301"):
        redraft.build(logs, existing)
    assert contents(existing) == before


@pytest.mark.parametrize("failing_rename", [1, 2])
def test_an_interruption_during_the_swap_leaves_the_model(existing, faq, monkeypatch, failing_rename):
    before, renames, rename = contents(existing), [], Path.rename

    def interrupted(path, target):
        renames.append(path)
        if len(renames) == failing_rename:
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        redraft.build([], existing, faq=[faq])
    assert contents(existing) == before
    assert {path.name for path in existing.parent.iterdir()} == {"model", "model.state", "model.work"}


def test_a_folder_with_other_files_is_not_replaced(existing, faq):
    (existing / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match=r"holds notes\.txt"):
        redraft.build([], existing, faq=[faq])


def test_a_damaged_or_newer_model_is_refused(existing):
    (existing / "pairs.parquet").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"pairs\.parquet .* damaged"):
        redraft.load(existing)
    (existing / files.MANIFEST).write_text(json.dumps({"format_version": files.FORMAT_VERSION + 1}))
    with pytest.raises(ModelError, match="format version"):
        redraft.load(existing)


def test_a_model_opens_by_uri_and_holds_no_pickle(shop, shop_path):
    prompt = read_lines(PROMPTS)[0]
    assert redraft.load(shop_path.as_uri()).reply(prompt) == shop.reply(prompt)
    assert {path.suffix for path in shop_path.iterdir()} == {".json", ".parquet", ".safetensors", ".ubj"}


def test_an_faq_alone_answers_word_for_word_and_replaces_a_model(existing, faq):
    redraft.build([], existing, faq=[faq])
    model = redraft.load(existing)
    assert model.reply(talk("when are you open, what hours?")).reply == HOURS
    assert model.reply(talk("I need a flight to Oslo")).reply is None


def test_an_faq_goes_before_logs_and_tags_keep_brands_apart(faq, tmp_path):
    logs = [{**line, "tags": ["Home"]} for line in read_lines(SAMPLE)[::3]]
    logs += [
        talk("I forgot my password", "Please ask at the garden desk.", customer=f"g{n}", tags=["garden"])
        for n in range(4)
    ]
    redraft.build(
        write_lines(tmp_path / "logs.jsonl", logs), tmp_path / "model", [*TINY_EDITOR, "train.max_epochs=6"], faq=[faq]
    )
    model = redraft.load(tmp_path / "model")
    assert model.reply(talk("What are your opening hours?")).reply == HOURS
    assert [s.text for s in model.reply(talk("I forgot my password", tags=["garden"])).suggestions] == [
        "Please ask at the garden desk."
    ]
    assert "reset" in model.reply(talk("I forgot my password", tags=["home"])).suggestions[0].text


def test_an_faq_given_as_logs_is_pointed_out(tmp_path):
    rows = [f"How much is plan {n}?,Plan {n} costs ${n}9 a month." for n in range(1, 31)]
    (tmp_path / "faq.csv").write_text("\n".join(["question,answer", *rows]))
    said = " ".join(redraft.build(tmp_path / "faq.csv", tmp_path / "model", NONE).lines())
    assert "Blanked values in 30 replies" in said
    assert "--faq" in said


def test_a_newer_reply_wins_over_a_commoner_older_one(tmp_path):
    old, new = "Gift wrapping is available at checkout.", "We have stopped offering that, sorry."
    logs = read_lines(SAMPLE)[::3] + [
        talk(
            "Do you do gift wrapping?",
            new if n >= 20 else old,
            customer=f"w{n}",
            time=f"2026-{1 + n // 2:02}-{1 + n:02}T09:00:00Z",
        )
        for n in range(24)
    ]
    redraft.build(write_lines(tmp_path / "logs.jsonl", logs), tmp_path / "model", NONE)
    assert redraft.load(tmp_path / "model").reply(talk("do you do gift wrapping")).suggestions[0].text == new


def test_the_newest_are_held_out_and_copies_do_not_leak():
    logs = read_lines(SAMPLE)
    copies = [{**line, "id": f"copy {line['id']}", "time": "2026-12-31T23:00:00Z"} for line in logs[:30]]
    conversations = oldest_first(map(parse_conversation, logs + logs + copies))
    assert len(conversations) == len(logs) + len(copies)
    config = compose_config()
    training, ranking, validation = split(make_examples(conversations, config.scrub)[1], config.holdout)
    assert max(example.time for example in training) <= min(example.time for example in ranking + validation)
    exchanges = [{example.exchange for example in part} for part in (training, ranking, validation)]
    assert sum(map(len, exchanges)) == len(set.union(*exchanges))


@pytest.mark.parametrize(("copies", "customers"), [(3, 1), (8, 8)])
def test_a_few_anonymous_copies_are_one_customer_and_a_stock_exchange_is_many(copies, customers):
    logs = [parse_conversation(talk("Hours?", "From 9 to 6.", id=number)) for number in range(copies)]
    assert len({customer_of(conversation) for conversation in oldest_first(logs * 2)}) == customers


def test_a_messy_export_gives_whole_clean_suggestions(tmp_path):
    tickets = messy_export.write_export(tmp_path / "tickets.csv")
    redraft.build(tmp_path / "tickets.csv", tmp_path / "model", [*TINY_EDITOR, "train.max_epochs=2"])
    model = redraft.load(tmp_path / "model")
    secrets = messy_export.PLANTED + [value for ticket in tickets for value in ticket.personal]
    for questions, paragraphs in messy_export.TOPICS.values():
        answer = model.reply(
            {"messages": [{"role": "user", "name": "Zoe Hart", "content": questions[0].format(order=42424242)}]}
        )
        best = answer.suggestions[0]
        assert best.text.startswith("\n\n".join(["Hi Zoe,", *paragraphs]).format(order=42424242))
        assert [secret for secret in secrets if secret in answer.model_dump_json()] == []


@pytest.mark.parametrize(
    ("variant", "by", "most"),
    [
        ("retrieval_default", "retrieval", 1),
        ("retrieval_rerank", "retrieval", 20),
        ("edit_default", "editor", 1),
        ("edit_1_rerank", "editor", 1),
        ("edit_n_rerank", "editor", 20),
    ],
)
def test_the_papers_variants(shop_path, variant, by, most):
    from redraft.pipeline.model import Model
    from redraft.storage.model import ModelDirectory

    directory, chosen = ModelDirectory(shop_path), compose_config([f"variant={variant}"])
    sections = {name: getattr(chosen, name) for name in ("retrieve", "generate", "rank")}
    directory.config = directory.config.model_copy(
        update=sections | {"answer": chosen.answer.model_copy(update={"suggestions": 99})}
    )
    suggestions = Model(directory).reply(read_lines(PROMPTS)[0]).suggestions
    assert {suggestion.by for suggestion in suggestions} == {by}
    assert len(suggestions) <= most
