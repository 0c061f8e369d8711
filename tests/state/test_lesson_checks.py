"""What may not be taught."""

import pytest

from redraft.errors import DataError
from redraft.state.generality import check_reply_is_general
from redraft.state.questions import has_own_subject
from redraft.storage.model import ModelDirectory
from support.logs import parsed
from support.state import invoke_cli


@pytest.fixture(scope="module")
def directory(deployment_template):
    return ModelDirectory(deployment_template / "model")


@pytest.mark.parametrize(
    ("when", "say", "refused_text"),
    [
        ("My parcel is late.", "Sorry Priya, it is on its way.", "Priya"),
        ("My parcel is late.", "sorry priya", "priya"),
        ("My parcel is late.", "Thanks for waiting, Mark.", "Mark"),
        ("Priya here. Do you ship to Norway?", "We can ship to Norway for Priya.", "Priya"),
        ("I'm Tomasz. Do you sell kites?", "Tomasz can have one.", "Tomasz"),
        ("Did Ingrid get my letter?", "Ingrid is away, and she will answer.", "Ingrid"),
        ("How much will I get back?", "Your refund comes to $27.10.", "27.10"),
        ("I was charged $27.10 twice.", "We will return the $27.10.", "27.10"),
        ("When does my parcel come?", "It arrives on March 3.", "March 3"),
        ("Where is order 5834?", "Order 5834 is late.", "5834"),
        ("Is ana@home.example registered?", "Yes, ana@home.example is.", "ana@home"),
        ("Do you ship abroad?", "Yes, your parcel is going to Norway.", "Norway"),
    ],
)
def test_reply_with_a_name_or_a_particular_value_is_refused(directory, when, say, refused_text):
    with pytest.raises(DataError, match=refused_text):
        check_reply_is_general(directory, when, say, parsed(when))


@pytest.mark.parametrize(
    ("when", "say"),
    [
        ("Do you ship to Norway?", "Yes, we ship to Norway."),
        ("Hi, I'm Priya. Can you send my order to new zealand?", "Yes, New Zealand is fine."),
        ("Do you take Klarna?", "Sorry, Klarna is not accepted."),
        ("Do you ship to Norway?", "Norway, yes."),
        ("Does the case fit the S24?", "Yes, it fits the S24."),
        ("Is shipping free over $50?", "Yes, shipping is free over $50."),
        ("Can I call you?", "You can reach us on 555-0142."),
        ("What is the smallest gift card?", "The smallest is $15."),
    ],
)
def test_reply_with_the_teams_value_or_the_questions_subject_is_accepted(directory, when, say):
    assert check_reply_is_general(directory, when, say, parsed(when)) is None


def test_message_without_a_subject_is_told_from_a_question():
    dependent = """Go ahead|yes please|Yep, go for it!|That works for me, thanks|No thanks|Sounds good|OK|58342|#58342
    |👍|It's 63237.|My order number is A-58342|ana@home.example|Yes, cancel it|How much is it?|Why?|Are you sure?
    |the second one|My name is Ana Ruiz|12 Baker Street|Oui, allez-y|好的，可以|订单号是58342
    |yes, send a new one|Go ahead with the refund"""
    independent = """Do you ship to Norway?|Where is my order?|Where is order 58342?|refund|password reset|Hello|Thanks!
    |Who are you?|Yes, but do you ship abroad?|Is it waterproof?|What is E42?|Error 404|I need help
    |Livrez-vous en Norvège ?|可以退货吗|你好|How do I confirm my email?|It's broken"""
    assert [text for text in dependent.split("|") if has_own_subject(text.strip())] == []
    assert [text for text in independent.split("|") if not has_own_subject(text.strip())] == []


def test_lesson_without_a_subject_is_refused_by_every_way_of_teaching(deployed_model):
    with pytest.raises(DataError, match="no subject"):
        deployed_model.teach("Go ahead", "I've refunded $27.10.")
    assert "no subject" in invoke_cli("teach", "model", "--when", "yes please", "--say", "Done.").output
    assert invoke_cli("teach", "model", "--list").output == ""
