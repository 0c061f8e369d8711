import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.text.language import is_supported_language
from redraft.text.sentences import partition_sentences, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is $4.95.", "See example.com/a.b now!", "Really?"],
        ["Dr. Example comes at 6 p.m. on Monday.", "Bye."],
        ["1. Open the app.", "Done."],
    ],
)
def test_text_is_split_only_at_sentence_ends(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_line_breaks_and_chinese_stops_end_a_sentence():
    assert split_sentences("Hello\n\n你好。请问？") == ["Hello", "你好。", "请问？"]


@given(st.text())
def test_partition_loses_no_character(text):
    assert "".join(partition_sentences(text)) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We take Klarna and Zorbpay at checkout.", True),
        ("您的订单已发货。", True),
        ("Ya hemos cancelado su pedido.", False),
        ("Thanks! Commande annulée.", False),
        ("환불해 드렸습니다.", False),
        ("ご注文をキャンセルしました。", False),
    ],
)
def test_only_english_and_chinese_are_supported(text, expected):
    assert is_supported_language(text) is expected
