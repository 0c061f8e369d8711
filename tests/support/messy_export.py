"""A model-written helpdesk export of an invented shop, as messy as real ones, and what a reader should make of it.

`write_export(path)` writes the CSV and returns its tickets. Nothing in `PLANTED` may survive reading, and nothing in a
ticket's `personal` may reach another customer.
"""

import csv
import html
import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

IN_NOTES = ["ZEBRA-7741", "chargeback risk", "Ottoline Fairweather"]
IN_SIGNATURES = ["555-0173", "desk.fernhill.example", "Senior Care Specialist", "intended only for", "Sent from my"]
IN_ACKNOWLEDGEMENTS = ["has been received", "ACK-QUEUE-9"]
IN_QUOTES = ["wrote:", "Original Message", "QUOTED-5512"]
IN_MARKUP = ["<p>", "<div", "&nbsp;", "font-family", "Subject:"]
PLANTED = IN_NOTES + IN_SIGNATURES + IN_ACKNOWLEDGEMENTS + IN_QUOTES + IN_MARKUP

AGENTS = ["Priya Nair", "Tomas Berg", "Wendell Okoro"]
FIRST_NAMES = "Ana Bilal Chloe Dmitri Esther Farid Greta Hiro Imani Jonas Keiko Lars Maeve Nadia Oscar Petra".split()
LAST_NAMES = ["Alvarado", "Brennan", "Castellano", "Dubois", "Eriksen", "Fujimoto", "Grabowski"]

# topic -> ways to ask, and the team's reply by paragraph
TOPICS = {
    "late delivery": (
        [
            "My order {order} still has not arrived and the tracking page has not moved for days. Where is it?",
            "I am still waiting for order {order}. The parcel is late and tracking shows nothing new.",
            "Order {order} should have been delivered by now. Can you find out why the parcel is delayed?",
        ],
        [
            "I am sorry that order {order} is taking longer than it should. Tracking often stands still while a parcel"
            " moves between depots, and it usually catches up as soon as the driver scans it for delivery.",
            "Please check with your neighbours and look for a card from the carrier, since parcels are sometimes left"
            " nearby. If there is still no sign of it by the end of the week, reply to this message and we will open a"
            " trace with the carrier. You can then choose between a replacement and your money back.",
        ],
    ),
    "damaged item": (
        [
            "The lamp in order {order} arrived broken. The box was crushed on one side.",
            "I opened order {order} and the vase is cracked. It looks like it was damaged in the post.",
            "Order {order} came today but the mirror is broken and the packaging was torn.",
        ],
        [
            "I am sorry to hear that order {order} reached you damaged. We pack everything by hand, but now and then a"
            " box has a rough journey, and that should never be your problem to solve.",
            "Could you reply with a photo of the item and another of the outer box? Please keep the packaging for the"
            " moment, because the carrier sometimes asks to see it. There is no need to send anything back, and please"
            " take care with sharp edges. Once we have the photos, we can send a replacement at no cost to you.",
        ],
    ),
    "return": (
        [
            "I would like to return the rug from order {order}. How do I send it back?",
            "The cushions in order {order} are not what I hoped for. Can I return them?",
            "How do returns work? I have changed my mind about order {order}.",
        ],
        [
            "You are welcome to return anything from order {order}, as long as it is unused and still in its original"
            " packaging. Returns are free, and you do not need to give us a reason.",
            "Sign in to your account, open the order and choose the items that you want to send back. The page will"
            " give you a prepaid label to print and stick on the box. Hand the parcel in at any post office and keep"
            " the receipt. The money goes back to your original payment method once the warehouse has checked it.",
        ],
    ),
    "password": (
        [
            "I cannot sign in and the password reset e-mail never comes. I need to see order {order}.",
            "I forgot my password and I am locked out of the account I used for order {order}.",
            "The site says my password is wrong, so I cannot log in to look at order {order}.",
        ],
        [
            "Being locked out is frustrating, so let us get you back in. Go to the sign-in page, choose the link for a"
            " forgotten password, and enter the address that you used for order {order}.",
            "The message with the reset link normally arrives within a few minutes. If you cannot see it, look in your"
            " spam folder and add us to your contacts before you ask for another, because only the newest link works."
            " We will never ask for your password, so please do not send it to us or to anyone else.",
        ],
    ),
    "invoice": (
        [
            "Could you send me an invoice for order {order}? My accountant needs it.",
            "I need a tax invoice for order {order} with my company name on it.",
            "Where can I download the invoice or a receipt for order {order}?",
        ],
        [
            "The invoice for order {order} is waiting in your account. Open the order, scroll down to the payment"
            " section and choose the download button, which gives you a document with the tax shown separately.",
            "If it has to carry a company name or a tax number, add those to your billing details first and then"
            " download it again, as the document is made afresh each time. Orders that were shipped in several parcels"
            " have one invoice for each parcel. They all stay in your account for as long as you keep it open.",
        ],
    ),
    "change of address": (
        [
            "I gave the wrong delivery address for order {order}. Can it be changed?",
            "I am moving house. Please can order {order} go to my new address?",
            "There is a mistake in the shipping address on order {order}. How do I correct it?",
        ],
        [
            "You can change the address on order {order} yourself until the warehouse starts to pack it. Open the order"
            " in your account and choose the link beside the delivery address.",
            "If that link has gone, the parcel is already on its way and we can no longer alter the label. In that"
            " case, follow the tracking link in your dispatch message, where the carrier lets you redirect it or hold"
            " it at a collection point. Remember to update your saved address too, so that your next order goes to the"
            " right place.",
        ],
    ),
    "double charge": (
        [
            "I was charged twice for order {order}. There are two payments on my card.",
            "My bank statement shows a duplicate charge for order {order}. Please look into it.",
            "Why has my card been billed two times for order {order}?",
        ],
        [
            "Seeing the same amount twice for order {order} is worrying, and I am sorry for the scare. In nearly every"
            " case, one of the lines is a temporary hold that your bank placed when you checked out.",
            "A hold is not a payment, and it drops off your statement by itself within a few working days. You can"
            " usually recognise it because it is marked as pending. If both lines are still there next week, send us a"
            " picture of the statement with your card number hidden, and our accounts team will put it right.",
        ],
    ),
    "assembly": (
        [
            "The bookshelf in order {order} came without assembly instructions and some screws are missing.",
            "I cannot assemble the table from order {order}. There is no manual and I am short of screws.",
            "Are there instructions for putting together the desk in order {order}? A bag of parts seems missing.",
        ],
        [
            "I am sorry that putting order {order} together has been harder than it should be. The instructions for all"
            " our furniture are on the product page, under the heading for guides, along with a short video.",
            "The small parts are often taped inside a folded cardboard spacer, so please look through the packaging"
            " before you throw it away. If anything is still missing, tell us the letters printed beside those parts in"
            " the guide and we will post spares for free. Please do not put weight on it until every fitting is tight.",
        ],
    ),
}
CLOSINGS = [
    "Let me know if there is anything else that I can do for you.",
    "If any of this is unclear, just reply here and I will be glad to help.",
]
THANKS = "That is clear, thank you for explaining."
WELCOME = "You are very welcome. Write to us again whenever you need to."
HEADER = ["Ticket ID", "Subject", "Requester email", "Author", "Author role", "Public", "Created at", "Tags", "Body"]


@dataclass(frozen=True)
class Ticket:
    id: str
    topic: str
    customer: str
    time: datetime
    messages: list[str]  # as they should be read: the customer's first, then turn about
    personal: list[str]  # this customer's last name, address, order number and phone number


def write_export(path, count=96, seed=0):
    rng = random.Random(seed)
    names = rng.sample([f"{first} {last}" for first in FIRST_NAMES for last in LAST_NAMES], count)
    made = [_ticket(number, name, rng) for number, name in enumerate(names)]
    rows = [row for _, ticket_rows in made for row in ticket_rows]
    rng.shuffle(rows)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    return [ticket for ticket, _ in made]


def _ticket(number, name, rng):
    topic = list(TOPICS)[number % len(TOPICS)]
    questions, paragraphs = TOPICS[topic]
    agent, order, phone = rng.choice(AGENTS), str(rng.randrange(100_000, 999_999)), f"555-2{number:03}"
    email = f"{name.lower().replace(' ', '.')}@mail.example"
    question = rng.choice(questions).format(order=order)
    reply = "\n\n".join([f"Hi {name.split()[0]},", *paragraphs, rng.choice(CLOSINGS)]).format(order=order)
    ticket_id, subject = f"{number + 1:05}", f"{topic.capitalize()} ({order})"

    signed = rng.choice([f"{question}\n\nThanks,\n{name}\n{phone}", f"{question}\n\nSent from my iPhone"])
    acknowledgement = f"Your request (#{ticket_id}) has been received in ACK-QUEUE-9. We will get back to you soon."
    comments = [
        (name, "End-user", "true", signed),
        (*rng.choice([("Fernhill", "System"), ("Fernhill Support", "Agent")]), "true", acknowledgement),
        (agent, "Agent", "false", "<p>Possible chargeback risk. Ask Ottoline Fairweather, override ZEBRA-7741.</p>"),
        (agent, "Agent", "true", rng.choice([_as_html, _as_text])(reply, agent, subject, question, email)),
    ]
    messages = [question, reply]
    if number % 3 == 0:
        quote = f"-----Original Message-----\nFrom: {agent}\nSent: Monday\nSubject: {subject}\n\nQUOTED-5512 {reply}"
        comments.append((name, "End-user", "true", f"{THANKS}\n\n{quote}"))
        comments.append((agent, "Agent", "true", f"{WELCOME}\n\n-- \n{agent}\n555-0173"))
        messages += [THANKS, WELCOME]

    start = datetime(2026, 1, 5, 9, tzinfo=UTC) + timedelta(hours=17 * number)
    rows = []
    for step, (author, role, public, body) in enumerate(comments):
        time = f"{start + timedelta(minutes=20 * step):%Y-%m-%d %H:%M}"
        requester = rng.choice([email, email.upper()])
        rows.append([ticket_id, subject, requester, author, role, public, time, "shop", body])
    return Ticket(ticket_id, topic, email, start, messages, [name.split()[1], email, order, phone]), rows


def _as_html(reply, agent, subject, question, email):
    body = "".join(f"<p>{html.escape(part).replace('. ', '.&nbsp;', 1)}</p>" for part in reply.split("\n\n"))
    return (
        f"<html><head><title>{subject}</title><style>p {{ font-family: Arial }}</style></head><body>{body}"
        f"<div>Kind regards,<br><b>{agent}</b><br>Senior Care Specialist | 555-0173<br>"
        '<a href="https://desk.fernhill.example">desk.fernhill.example</a></div>'
        f'<div class="gmail_quote">On 5 Jan 2026, &lt;{email}&gt; wrote:'
        f"<blockquote>QUOTED-5512 {question}</blockquote></div></body></html>"
    )


def _as_text(reply, agent, subject, question, email):
    return (
        f"Subject: Re: {subject}\n\n{reply}\n\n{agent}\nSenior Care Specialist\nTel. 555-0173\n\n"
        "This e-mail is confidential and intended only for its addressee.\n\n"
        f"On Mon, 5 Jan 2026 at 09:00, a customer\n<{email}> wrote:\n> QUOTED-5512\n> {question}"
    )
