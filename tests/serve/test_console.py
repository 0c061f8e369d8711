"""The console, in headless Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from support.logs import PROMPTS, read_lines, talk
from support.service import ADMIN_KEY

ASKED, RESULT = (message["content"] for message in read_lines(PROMPTS)[0]["messages"])
MARKUP = "<img src=x onerror=\"document.title='broken'\"> <b>bold</b>"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        # Nothing but loopback resolves, so the browser's own services are not reached either.
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )


@pytest.fixture
def page(browser, service):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.url.startswith((str(service.base_url), "data:")) or faults.append(sent.url))
    page.goto(str(service.base_url))
    page.get_by_label("Key").fill(ADMIN_KEY)
    yield page
    page.close()
    assert faults == []


def say(page, text, role="Customer"):
    page.get_by_label("From").select_option(label=role)
    page.get_by_label("Message", exact=True).fill(text)
    with page.expect_response(
        lambda response: text[:5] in "".join(m["content"] for m in response.request.post_data_json["messages"])
    ):
        page.keyboard.press("Enter")
    return page.locator("#suggestions li").first


def test_a_suggestion_shows_its_confidence_source_and_edit_and_can_be_used(page, shop):
    expected = shop.reply(read_lines(PROMPTS)[0]).suggestions[0]
    say(page, ASKED)
    first = say(page, RESULT, "Tool")
    expect(first.locator(".text")).to_have_text(expected.text)
    expect(first).to_contain_text(f"{expected.confidence:.0%}")
    expect(first).to_contain_text(expected.source.id)
    expect(first.locator("del").first).to_have_text("{order}")
    expect(first.locator("ins").first).to_have_text("58342")
    first.get_by_role("button", name="Use").click()
    expect(page.locator("#messages .assistant p")).to_have_text(expected.text)


def test_a_blank_must_be_filled_before_use(page, service):
    logs = [
        talk("Who signs the gift card?", f"It is signed by {name} today.", customer=name)
        for name in ("Quillon", "Ysolde", "Thessaly")
    ]
    service.post("/v1/add", json={"conversations": logs}).raise_for_status()
    say(page, "Who signs the gift card?")
    card = page.locator("#suggestions li", has_text="It is signed by").first
    card.get_by_role("button", name="Use").click()
    expect(page.locator("#messages li")).to_have_count(1)
    card.get_by_label("name").fill("the team")
    card.get_by_role("button", name="Use").click()
    expect(page.locator("#messages .assistant p")).to_have_text("It is signed by the team today.")


def test_one_click_teaches_or_forgets_and_markup_stays_text(page, service):
    first = say(page, "Do you sell <i>kites</i>?")
    page.get_by_label("A better reply").fill(MARKUP)
    page.locator("#own").get_by_role("button", name="Teach").click()
    expect(first.locator(".text")).to_have_text(MARKUP)
    assert (page.locator("img, i").count(), page.title()) == (0, "Redraft")
    first.get_by_role("button", name="Forget").click()
    expect(page.get_by_role("status")).to_have_text("Forgotten.")
    assert service.get("/v1/taught").json() == []

    page.get_by_role("button", name="New").click()
    say(page, "How long do I have to return something?")
    second = page.locator("#suggestions li").nth(1)
    text = second.locator(".text").inner_text()
    second.get_by_role("button", name="Teach").click()
    expect(first).to_contain_text("taught")
    expect(first.locator(".text")).to_have_text(text)


def test_speaker_persona_and_facts_are_sent_and_errors_are_shown(page):
    page.get_by_text("Speaker, persona and facts").click()
    for label, value in (("Speaker", "sam"), ("Persona", "i row.\ni bake."), ("Facts", '{"order": "7"}')):
        page.get_by_label(label).fill(value)
    with page.expect_request(lambda request: bool(request.post_data_json["messages"])) as sent:
        say(page, "Hello")
    body = sent.value.post_data_json
    assert (body["speaker"], body["persona"], body["facts"]) == ("sam", ["i row.", "i bake."], [{"order": "7"}])
    page.get_by_label("Key").fill("wrong")
    say(page, "Thanks")
    expect(page.get_by_role("status")).to_contain_text("REDRAFT_API_KEY")


def test_the_api_docs_need_no_other_host(page):
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("/v1/chat/completions").first).to_be_visible()
