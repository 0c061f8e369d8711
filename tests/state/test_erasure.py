"""Erasing a customer, forgetting a value, and the encryption of origins."""

import json
import shutil
from pathlib import Path

import httpx
import pytest

import redraft
from redraft.errors import DataError, StorageError
from redraft.pipeline.curator import Curator
from redraft.retrieval.origins import conversation_digest, customer_digest
from redraft.state.bans import BanList
from redraft.storage.model import ModelDirectory
from support.logs import parsed, talk
from support.state import PRIVATE_QUESTION, PRIVATE_REPLY, invoke_cli, list_suggestions, read_files

ADDED_CONVERSATION = talk("Do you sell crutches?", "We do not sell crutches.", id="c-added", customer="uma")


def test_erase_removes_a_customer_everywhere_and_prints_a_receipt(deployed_model, deployment):
    deployed_model.add([ADDED_CONVERSATION])
    for customer, question in (("uma", "Do you sell ramps?"), ("vic", "Do you sell hoses?")):
        Curator(deployed_model.directory).teach(question, "We do.", written_for=parsed(question, customer=customer))
    receipt = json.loads(invoke_cli("erase", "model", "--customer", "uma", "--json").output)
    assert [receipt[name] for name in ("model_replies", "added_replies", "lessons", "records")] == [1, 1, 1, 1]
    assert (receipt["state"], "rebuild" in receipt["remaining"][0]) == (str(deployment / "model.state"), True)
    erased = ModelDirectory("model")
    stored = f"{erased.pairs} {erased.facts().table.to_pylist()} {read_files('model.state')}"
    assert [word for word in ("surgery", "crutches", "wheelchair", "ramps") if word in stored] == []
    assert ("garden hose" in stored, "hoses" in stored) == (True, True)
    assert PRIVATE_REPLY not in list_suggestions(deployed_model, PRIVATE_QUESTION)  # loaded before the erasure
    assert "already forgotten" in invoke_cli("erase", "model", "--customer", "uma").output
    assert "with 1 records" in invoke_cli(*"facts model facts.jsonl --facts-owner owner --out model".split()).output


def test_erase_customer_reloads_the_model_and_stores_no_override(deployed_model):
    assert deployed_model.erase_customer("vic").records == 1
    assert deployed_model.erase_customer("uma").model_replies == 1
    assert deployed_model.directory.facts() is None
    assert deployed_model.directory.config.answer.suggestions == 40
    assert ModelDirectory("model").config.answer.suggestions == 3


def test_erase_removes_rows_from_opensearch(deployment, opensearch_url):
    overrides = ["index=opensearch", f"index.url={opensearch_url}", "index.prefix=erasure"]

    def count_matches():
        query = {"q": "reply:surgery OR reply:crutches OR context:wheelchair"}
        return httpx.get(f"{opensearch_url}/erasure-*/_count", params=query, trust_env=False).json()["count"]

    model, running = (redraft.load("model", overrides) for _ in range(2))
    model.add([ADDED_CONVERSATION])
    expected_reply = running.reply(talk("I forgot my password")).suggestions[0].text
    assert count_matches() == 3
    assert sorted(model.erase_customer("uma").index_rows.values()) == [1, 2]
    assert running.reply(talk("I forgot my password")).suggestions[0].text == expected_reply
    assert count_matches() == 0


@pytest.mark.parametrize("target", [{"customer": "nobody"}, {"conversation": "c0"}, {"text": "No reply says this."}])
def test_forget_that_matches_nothing_writes_nothing(deployed_model, target):
    files = read_files("model.state")
    with pytest.raises(DataError, match="--allow-missing"):
        deployed_model.forget(**target)
    assert read_files("model.state") == files
    assert not deployed_model.forget(**target, allow_missing=True).repeated
    assert deployed_model.forget(**target).repeated


def test_repeated_forget_succeeds_before_and_after_a_purge(deployed_model):
    lesson = deployed_model.teach("Do you sell kites?", "Only in spring.")
    targets = [
        ("--customer", "uma"),
        ("--text", "555-0142"),
        ("--id", lesson.id),
        ("--id", deployed_model.directory.faq[1].id),
    ]
    assert all(invoke_cli("forget", "model", *target).output.startswith("Forgot") for target in targets)
    for _ in range(2):
        files = read_files("model.state")
        assert all("already forgotten" in invoke_cli("forget", "model", *target).output for target in targets)
        assert read_files("model.state") == files
        invoke_cli("purge", "model")


def test_forgetting_a_number_removes_every_reply_with_it(deployed_model):
    questions = ["Can I speak to someone on the phone?", "Do you have a showroom?", "Is there a hotline?"]
    deployed_model.teach(questions[2], "Ring 555.0142 at any hour.")
    assert all("0142" in str(list_suggestions(deployed_model, question)) for question in questions)
    forgot = deployed_model.forget(text="555-0142")
    assert (forgot.logged > 0, forgot.faq, forgot.taught) == (True, 1, 1)
    assert not any("0142" in str(list_suggestions(deployed_model, question)) for question in questions)


def test_short_text_is_banned_anywhere_only_if_it_is_a_value_or_a_name(deployed_model):
    values = ["Priya", "Mark Hall", "help@shop.example", "shop.example/faq", "$27.10", "SAVE20", "01 23 45 67 89"]
    for index, text in enumerate([*values, "thank you", "good day", "merci", "3"]):
        deployed_model.teach(f"What is topic {index}?", f"The answer is {text} for now.")
        if text in values:
            assert deployed_model.forget(text=text).taught == 1
        else:
            with pytest.raises(DataError, match="a whole reply, a value or a name"):
                deployed_model.forget(text=text)


@pytest.mark.parametrize(
    ("value", "matching", "different"),
    [
        ("555-0142", ["on 555 0142.", "(555) 0142", "5550142", "+1-800-555-0142"], ["555-01420", "555 or 0142"]),
        ("$27.10", ["$ 27.10", "27,10 USD", "27.1 dollars"], ["order 2710", "$127.10", "$27.15"]),
        ("$15", ["$15.00", "15 dollars"], ["15 days", "$15,000", "$15.50", "€15"]),
        ("https://www.shop.example/faq/", ["see shop.example/faq", "HTTP://SHOP.EXAMPLE/FAQ"], ["shop.example/faqs"]),
        ("ana@shop.example", ["<Ana@shop.example>"], ["dana@shop.example"]),
        ("Ami", ["Ami's desk"], ["am I late?", "Amina"]),
        ("王小明", ["请找王小明。"], ["王小红"]),
    ],
)
def test_value_matches_whatever_its_punctuation(value, matching, different):
    (ban_list := BanList()).add_value(value)
    assert list(filter(ban_list.to_bans().covers_text, matching + different)) == matching


def test_stored_origins_do_not_confirm_a_guessed_id(deployed_model):
    deployed_model.add([ADDED_CONVERSATION])
    origins = deployed_model.directory.origins
    assert origins.rows_with("customer", customer_digest("uma")) == []
    assert origins.rows_with("conversation", conversation_digest("c-private")) == []
    assert customer_digest("uma") not in str(read_files("model.state"))
    key = next(Path("model.state").glob("*.key")).read_bytes()
    assert not any(key in data or bytes.fromhex(key.decode()) in data for data in read_files("model").values())


def test_erasure_holds_for_a_model_with_another_key(deployment_template, tmp_path):
    build_path = tmp_path / "faq-model"
    redraft.build([], build_path, faq=[deployment_template / "faq.jsonl"], state=tmp_path / "state")
    redraft.load(build_path).forget(customer="uma", allow_missing=True)
    model = redraft.load(deployment_template / "model", ["answer.suggestions=40"], state=tmp_path / "state")
    assert PRIVATE_REPLY not in list_suggestions(model, PRIVATE_QUESTION)


def test_copied_model_needs_its_key_only_to_tell_whose_replies_it_has(deployed_model, deployment, tmp_path):
    invoke_cli("purge", "model")  # which records this copy of the state
    first, second = (shutil.copytree("model", tmp_path / name) for name in ("first", "second"))
    assert redraft.load(first).forget(customer="uma").logged == 1
    shutil.rmtree("model.state")
    assert PRIVATE_REPLY not in list_suggestions(redraft.load(first, ["answer.suggestions=40"]), PRIVATE_QUESTION)

    model = redraft.load(second)
    with pytest.raises(StorageError, match=r"its key \w+\.key cannot be read from .*model\.state"):
        model.forget(customer="uma")
    model.teach("Do you sell kites?", "Only in spring.")
    assert (model.add([ADDED_CONVERSATION]).added, model.forget(text=PRIVATE_REPLY).logged) == (1, 1)
    assert model.reply(talk("Do you sell kites?")).reply == "Only in spring."
    assert "without 1 logged" in invoke_cli("purge", second).output

    redraft.build([], "faq-model", faq=["faq.jsonl"], state="other")
    redraft.load("faq-model").forget(customer="uma", allow_missing=True)
    with pytest.raises(StorageError, match="cannot tell whose replies"):
        redraft.load(first, state="other")
