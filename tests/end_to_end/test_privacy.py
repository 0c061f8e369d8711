"""Planted details reach no other customer, and are nowhere in the model."""

import shutil

import pyarrow.parquet
import pytest

import redraft
from support.logs import SAMPLE, TINY_EDITOR, read_lines, talk, write_lines

DETAILS = [
    ("Quillon Varnhagen", "41 Brackenmoor Lane", "qv.private@mail.example", "555-0187", "$731.42", "99120457"),
    ("thessaly okonkwo-brandt", "7 marrowgate close", "tob@mail.example", "020 7946 0321", "£88.15", "ZX-40417"),
    ("赵砚霖", "梧桐巷88号", "yanlin@mail.example", "13800138765", "4721元", "70013355"),
    ("欧阳晓岚", "青石桥路19号", "xiaolan@mail.example", "13900139876", "3862元", "70019911"),
    ("Ysolde Marchbanks", "903 Fenwhistle Road", "ym@mail.example", "555-0166", "$264.09", "55873301"),
]
SECRETS = [
    *("quillon", "varnhagen", "brackenmoor", "qv.private", "555-0187", "731.42", "99120457"),
    *("thessaly", "okonkwo", "marrowgate", "tob@", "7946 0321", "88.15", "zx-40417"),
    *("砚霖", "赵砚", "梧桐", "yanlin", "13800138765", "4721元", "70013355"),
    *("晓岚", "欧阳", "青石桥", "xiaolan", "13900139876", "3862元", "70019911"),
    *("ysolde", "marchbanks", "fenwhistle", "ym@", "555-0166", "264.09", "55873301"),
]
ENGLISH = "Thanks {0}, the gift voucher goes to {1}. We have {2} and {3}, and it is {4} for order {5}."
CHINESE = "好的，{0}，礼品卡会寄到{1}。邮箱是{2}，电话{3}，金额{4}，订单{5}。"
QUESTIONS = ["Where does my gift voucher go?", "我的礼品卡寄到哪里？"]


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    planted = []
    for number, details in enumerate(DETAILS):
        is_english = details[0].isascii()
        reply, question = (ENGLISH if is_english else CHINESE).format(*details), QUESTIONS[not is_english]
        typed = f"{question} {', '.join(details)}"
        known = {"facts": [{"to": details[0], "at": details[1]}], "persona": [f"i live at {details[1]}."]}
        known |= {"customer": f"p{number}", "speaker": details[0], "profile": {"phone": details[3]}}
        planted += [talk(typed, reply, **known), talk(question, reply, customer=f"p{number}")]
    regular = DETAILS[-1]
    planted += [talk(f"{QUESTIONS[0]} {'!' * n}", ENGLISH.format(*regular), customer="p4") for n in range(40)]
    third = CHINESE.format("周慕白", "银杏路7号", "mubai@mail.example", "13700137654", "2950元", "70017744")
    planted.append(talk(QUESTIONS[1], third, customer="p5"))  # so that the sentences are stored, with blanks
    planted += [talk(QUESTIONS[1], "请稍等。", customer=f"z{n}") for n in range(3)]
    folder = tmp_path_factory.mktemp("planted")
    logs = write_lines(folder / "logs.jsonl", read_lines(SAMPLE)[::3] + planted)
    members = ["generator=[editor,hmn,generative_memory,speaker,profile]", "memory=profile", *TINY_EDITOR]
    redraft.build(logs, folder / "model", [*members, "train.max_epochs=2", "answer.suggestions=40"])
    return folder / "model"


def leaked(text):
    return [secret for secret in SECRETS if secret in text.lower()]


def test_nothing_planted_is_in_the_model_directory(model_path):
    for path in model_path.glob("*.json"):
        assert leaked(path.read_text(encoding="utf-8")) == [], path.name
    pairs = str(pyarrow.parquet.read_table(model_path / "pairs.parquet").to_pylist())
    assert leaked(pairs) == []
    assert "gift voucher" in pairs
    assert "邮箱是" in pairs


@pytest.mark.parametrize("question", QUESTIONS)
def test_nothing_planted_reaches_another_customer(model_path, question):
    answer = redraft.load(model_path).reply(talk(question, customer="someone else"))
    assert leaked(answer.model_dump_json()) == []
    assert any("name" in suggestion.needs for suggestion in answer.suggestions)
    assert "{" not in (answer.reply or "")


PRIVATE = "I was sad to read about your eviction."
RETURNS = "You can return any unused item in its original packaging within 30 days of delivery for a full refund."
LATE_RETURN = "Can I return this now that I have to move out?"


@pytest.fixture(scope="module")
def default_model_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sentences")
    planted = [talk(LATE_RETURN, f"{PRIVATE} {RETURNS}", customer="p1"), talk("Thanks", PRIVATE, customer="p2")]
    planted += [talk(f"Address{'?' * n}", "Your parcels go to 3 Wrenfield Row.") for n in range(8)]
    redraft.build(
        write_lines(directory / "logs.jsonl", read_lines(SAMPLE)[::2] + planted), directory / "model", ["preset=fast"]
    )
    return directory / "model"


def test_private_sentence_is_in_no_file_and_the_rest_of_its_reply_is_kept(default_model_path):
    pairs = pyarrow.parquet.read_table(default_model_path / "pairs.parquet").to_pylist()
    stored = f"{pairs} {[path.read_text() for path in default_model_path.glob('*.json')]}".lower()
    assert ("eviction" in stored, "wrenfield" in stored) == (False, False)
    assert any(pair["template"] == RETURNS and not pair["is_whole"] for pair in pairs)


def test_add_withholds_a_private_sentence(default_model_path, tmp_path):
    model = redraft.load(shutil.copytree(default_model_path, tmp_path / "model"), ["answer.suggestions=40"])
    gained = model.add(
        [talk(LATE_RETURN, f"{PRIVATE} {RETURNS}", customer="n1", id="n1"), talk(LATE_RETURN, PRIVATE, customer="n2")]
    )
    assert (gained.added, gained.withheld) == (1, 1)
    assert "eviction" not in model.reply(talk(LATE_RETURN)).model_dump_json()
    assert not any("eviction" in path.read_text() for path in (tmp_path / "model.state").iterdir())


def test_customer_whose_replies_were_all_withheld_can_be_erased(default_model_path, tmp_path):
    model = redraft.load(shutil.copytree(default_model_path, tmp_path / "model"))
    assert model.erase_customer("p1").model_replies == 1
    assert model.erase_customer("p2").model_replies == 1
