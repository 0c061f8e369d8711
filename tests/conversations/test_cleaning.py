"""What cleaning removes and, as much, what it leaves. All samples are model-written."""

import csv
import io

import pytest

from redraft.conversations.cleaning.markup import plain_text
from redraft.conversations.cleaning.signatures import without_signature
from redraft.conversations.reading import read_conversations
from support.messy_export import PLANTED, write_export

BODY = "It ships on Monday."


@pytest.fixture
def cleaned(read):
    """An agent's first answer as it is read, or None if it is dropped."""

    def cleaned(body, **options):
        file = io.StringIO()
        rows = [["chat", "role", "author", "text"], [1, "user", "Ana", "When?"], [1, "agent", "Sam Lee", body]]
        csv.writer(file).writerows(rows)
        [found] = read(file.getvalue(), require_replies=False, **options)
        return found.messages[1].content if len(found.messages) > 1 else None

    return cleaned


@pytest.mark.parametrize(
    "body",
    [
        f"<style>p {{}}</style><p>{BODY}</p><!-- x --><span style='display:none'>id 5</span>",
        f"&lt;p&gt;{BODY}&lt;/p&gt;",
        f"<div>{BODY}</div><div class='signature'>Acme</div><blockquote>When?</blockquote>",
        f"<p>{BODY}</p><hr><div id='divRplyFwdMsg'>Ana</div><p>When?</p>",
        f"Subject: Re: Order\nFrom: Sam\n\n{BODY}",
        f"{BODY}\n\nOn Mon, Mar 2, 2026 at 9:00 AM Ana Ruiz <\nana@x.org> wrote:\n\n> When will it\nbe sent?",
        f"{BODY}\n\nOn 2 Mar 2026, at 09:00, Ana wrote:\nWhen?",
        f"{BODY} On Mon, 2 Mar 2026, Ana <ana@x.org> wrote: When?",
        f"{BODY}\n\nOn Monday, Ana Ruiz wrote:\n> When?",
        f"{BODY}\n\nAm 02.03.2026 um 09:00 schrieb Ana <ana@x.org>:\n> Wann?",
        f"{BODY}\n\n在 2026年3月2日，安娜 写道：\n什么时候？",
        f"{BODY}\n________________\nFrom: Ana\nSent: Monday\nTo: Sam\n\nWhen?",
        f"{BODY}\n##- Please type your reply above this line -##\nWhen?",
        f"On 2 Mar 2026, Ana wrote:\n> When?\n\n{BODY}",
        f"{BODY}\n-- \nAcme, 555-0100",
        f"{BODY}\n\nBest regards,\nJo van Dam\nAcme Ltd.\nAsk about our spring sale today!",
        f"{BODY}\nThanks!\nThe Acme Team",
        f"{BODY}\n\nWarm regards,\nsam.lee@acme.example\n555-0100",
        f"{BODY}\n\nHappy gardening,\nSam",
        f"{BODY}\n\nCheers, Jo",
        f"{BODY} Kind regards, Jo Park | Acme",
        f"{BODY}\n\n-----\nSam\nAcme",
        f"{BODY}\n\nJo Park\nCustomer Support\n555-0100",
        f"{BODY}\n\nSent from my iPhone",
        f"{BODY}\n\nCONFIDENTIALITY NOTICE: do not forward this.",
    ],
)
def test_wrapping_is_removed(cleaned, body):
    assert cleaned(body) == BODY


@pytest.mark.parametrize(
    "body",
    [
        "Use the <b> tag, or write to <help@acme.example>, if a < b & c > d.",
        "Thanks!\nYour order ships on Monday.",
        "Hi Ana,\n\nThanks, Ana.\nYour order ships on Monday.",
        "Hi Ana,\n\nSam from billing will call you.\nIt ships on Monday.",
        "Send it to:\n\nAcme Returns Team\n12 Mill Road\n555-0100",
        "We have two plans.\n\n- Basic\n- Premium Support",
        "Here is your trip.\nFrom: Oslo\nTo: Bergen\nDate: Monday",
        "On Monday our courier wrote: nobody was home.",
        "Sizes are in stock.\n>50 left in blue",
        "We have received your return, and the refund is on its way.",
        "I got your message and will get back to you soon. Which colour did you order?",
        "We have received your request and refunded the full amount. It will be with you within five days.",
        "This is an automatic renewal, which you can turn off in Settings.",
        "It ships on Monday.\nThank you!",
    ],
)
def test_the_reply_itself_is_left_alone(cleaned, body):
    assert cleaned(body) == body


@pytest.mark.parametrize(
    "body",
    [
        "This is an automated message. Our hours are 9 to 5.",
        "Automatic reply: I am away until Monday.",
        "Thanks for contacting us! We've received your request and will get back to you within a day.",
        "Your ticket #4471 has been created. An agent will be with you shortly.",
        "[Internal] She has asked three times.",
    ],
)
def test_automatic_replies_and_marked_notes_are_dropped(cleaned, body):
    assert cleaned(body) is None
    assert cleaned(body, clean=False) == body


def test_html_keeps_paragraphs_lists_and_links(cleaned):
    body = "<p>Hi&nbsp;Ana,</p>\n<ol><li>Open <a href='https://a.example/x'>this page</a></li><li><p>Pay</p></li></ol>"
    assert cleaned(body) == "Hi Ana,\n\n1. Open this page (https://a.example/x)\n\n2. Pay"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p class=signature>Acme<p>Sent.</p>", "Sent."),
        ("<ol><li>One<ul><li>Inner</ul><li hidden>Secret<li>Two</ol>", "1. One\n\n- Inner\n\n2. Two"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("<HTML><HEAD><TITLE>Mail</TITLE><BODY><P>Sent.</P></span></div>", "Sent."),
        ("<p title='a > b'>1 < 2 &amp; <script>x = '</p>'</script>3</p>", "1 < 2 & 3"),
        (
            "<a href='https://a.example/?x=1&amp;y'>A<a href=https://b.example>B</a>",
            "A (https://a.example/?x=1&y)B (https://b.example)",
        ),
        ("<pre>a  b\nc</pre><blockquote><blockquote>x</blockquote>y</blockquote>d", "a  b\nc\n\nd"),
        ("<p>Sent.</p><!-- unclosed", "Sent."),
        ("<p>&#" + "9" * 5000 + ";</p>", "\ufffd"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_html_is_rendered_as_in_a_browser(markup, expected):
    assert plain_text(markup) == expected


@pytest.mark.parametrize("start_tag", ["<div>", "<b>", "<a href=x>", "<table><td>", "<span></i>"])
def test_text_survives_deep_nesting(start_tag):
    assert plain_text(start_tag * 10_000 + f"{BODY}</div>") == BODY


def test_blank_author_does_not_break_signature_removal():
    assert without_signature(f"{BODY}\n\nBest,\nSam", " ") == (BODY, "Sam")


def test_a_postscript_outlives_the_signature(cleaned):
    assert cleaned(f"{BODY}\n\nBest,\nSam\n\nP.S. Keep the box.") == f"{BODY}\n\nP.S. Keep the box."


def test_a_customer_is_named_by_their_signature(read):
    [found] = read('question,answer\n"When?\n\nThanks,\nAna Ruiz","Hi Ana, on Monday."\n')
    assert (found.messages[0].name, found.messages[0].content) == ("Ana Ruiz", "When?")


def test_the_messy_export_gives_exactly_what_people_wrote(tmp_path, report):
    path = tmp_path / "tickets.csv"
    tickets = write_export(path)
    found = sorted(read_conversations([path], report=report), key=lambda conversation: conversation.id)
    assert [(c.id, c.customer, c.time, [m.content for m in c.messages]) for c in found] == [
        (ticket.id, ticket.customer, ticket.time, ticket.messages) for ticket in tickets
    ]
    assert report.skipped == {"private note": len(tickets), "automatic message": len(tickets)}
    assert all(100 <= len(ticket.messages[1].split()) <= 200 for ticket in tickets)
    raw, kept = path.read_text(encoding="utf-8"), "".join(c.to_json().decode() for c in found)
    assert [value for value in PLANTED if value not in raw or value in kept] == []
