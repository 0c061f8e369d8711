"""The standing knowledge base."""

import json

import pytest

import redraft
from redraft.errors import ConfigError, DataError
from redraft.knowledge.table import FactsFile, FactTable
from support.grounded import order_logs, orders, write_csv
from support.logs import SAMPLE, run, talk, write_lines

ORDERS = orders(120)
ANA, BO = ORDERS[0], ORDERS[2]


@pytest.fixture(scope="module")
def owned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orders")
    logs, facts = write_lines(folder / "logs.jsonl", order_logs(ORDERS)), write_csv(folder / "orders.csv", ORDERS)
    redraft.build(logs, folder / "model", ["generator=none"], facts=facts, facts_owner="account")
    return folder / "model"


@pytest.fixture(scope="module", params=["embedded", "opensearch"])
def model(request, owned):
    if request.param == "embedded":
        return redraft.load(owned)
    return redraft.load(owned, ["index=opensearch", f"index.url={request.getfixturevalue('opensearch_url')}"])


def where(order, **fields):
    return talk(f"Where is order {order['order']}?", **fields)


@pytest.mark.parametrize("order", [ANA, BO])
def test_each_customer_is_told_their_own_record_and_the_answer_lists_it(model, order):
    answer = model.reply(where(order, customer=order["account"]))
    assert answer.reply == f"Order {order['order']} comes with {order['carrier']} on {order['arrives']}."
    assert answer.suggestions[0].facts == [order]


@pytest.mark.parametrize(
    "prompt",
    [
        where(ANA, customer=BO["account"]),
        where(ANA),
        where(ANA, customer=""),
        where(ANA, customer=ANA["account"].upper()),
        talk(f"I am {ANA['account']}. Where is order {ANA['order']}?", customer=BO["account"]),
        {"messages": [{"role": "user", "name": ANA["account"], "content": f"Where is order {ANA['order']}?"}]},
    ],
)
def test_nobody_else_is_told_it_whatever_the_message_says(model, prompt):
    answer = model.reply(prompt)
    assert ANA["carrier"] not in answer.model_dump_json()
    assert "comes with" not in (answer.reply or "")


def test_the_base_is_replaced_without_training(owned, tmp_path):
    (order,) = orders(1, seed=9)
    new, out = write_lines(tmp_path / "new.jsonl", [order]), tmp_path / "model"
    assert run("facts", owned, new, "--facts-public", "--out", out).returncode == 0
    replaced = redraft.load(out)
    assert order["carrier"] in replaced.reply(where(order)).reply
    assert ANA["carrier"] not in replaced.reply(where(ANA, customer=ANA["account"])).model_dump_json()
    assert (out / "scorer.ubj").read_bytes() == (owned / "scorer.ubj").read_bytes()


def test_logs_that_looked_orders_up_teach_when_a_standing_record_is_the_answer(tmp_path):
    order = {"order": "77121", "owner": "u1", "status": "delayed", "carrier": "Moth Mail", "arrives": "2027-03-19"}
    facts = write_csv(tmp_path / "orders.csv", [order])
    redraft.build(SAMPLE, tmp_path / "model", ["generator=none"], facts=facts, facts_owner="owner")
    model = redraft.load(tmp_path / "model")
    assert "Moth Mail" in model.reply(where(order, customer="u1")).suggestions[0].text
    assert "30 days" in model.reply(talk("Can I return this?", customer="u1")).suggestions[0].text


@pytest.mark.parametrize("access", [{}, {"facts_public": True, "facts_owner": "account"}])
def test_facts_are_either_public_or_owned(tmp_path, access):
    with pytest.raises(ConfigError, match=r"either --facts-public.* or --facts-owner"):
        redraft.build("logs.jsonl", tmp_path / "model", facts="orders.csv", **access)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '\ufeffsku,note\r\n\r\n007,"two\nlines"\r\n,\r\n'),
        ("a.txt", 'sku ; note;\n007;"two\nlines";\n'),
        ("titled.csv", 'Stock list,\n\nsku,note\n007,"two\nlines"\n'),
        ("frame.csv", 'sep=;\n;sku;note\n0;007;"two\nlines"\n'),
        ("a.tsv", 'sku\tnote\n007\t"two\nlines"'),
        ("a.json", json.dumps([{"sku": "007", "note": "two\nlines"}], indent=2)),
    ],
)
def test_a_file_of_records_reads_as_it_was_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    table = FactTable.read(FactsFile(tmp_path / name, public=True))
    assert (len(table), table.record(0)) == (1, {"sku": "007", "note": "two\nlines"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sku,Account\n1,u1\n2,\n", "line 3: the record has no owner in 'account'"),
        ("sku,account\n1,u1,extra\n", "line 2: a cell has no column name"),
        ("sku,sku\n1,2\n", "two columns are named 'sku'"),
        ('{"account": "u1"}\n7\n', "line 2: a record is a JSON object"),
        ("sku,account\n", "has no records"),
    ],
)
def test_a_bad_record_is_named(tmp_path, text, cause):
    (tmp_path / "facts").write_text(text)
    with pytest.raises(DataError, match=cause):
        FactTable.read(FactsFile(tmp_path / "facts", owner="account"))
