import pytest
from hypothesis import given
from hypothesis import strategies as st

from redraft.text.tokens import is_word, pieces, terms, tokens, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I’m sorry, Ana!", ["i'm", "sorry", "ana"]),
        ("run sudo apt-get update", ["run", "sudo", "apt-get", "update"]),
        ("see https://example.com/a?b=1&c=2.", ["see", "https://example.com/a?b=1&c=2"]),
        ("mail a.b+c@example.co.uk, please", ["mail", "a.b+c@example.co.uk", "please"]),
        ("edit sources.list for $1,200.50", ["edit", "sources.list", "for", "1,200.50"]),
        ("done.The end", ["done", "the", "end"]),
        ("订单5521到了，ok", ["订", "单", "5521", "到", "了", "ok"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@given(st.text())
def test_pieces_join_back_into_the_text(text):
    assert "".join(pieces(text)) == text


@given(st.text())
def test_every_view_splits_alike(text):
    assert [token.term for token in tokens(text)] == terms(text)
    assert set(words(text)) <= {term for term in terms(text) if is_word(term)}
    assert all(term.split() == [term] for term in terms(text))
