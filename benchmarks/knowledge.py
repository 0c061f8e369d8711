"""Times replies with knowledge bases of several sizes, and checks that replies follow changed and missing facts.

python benchmarks/knowledge.py sizes --work FOLDER [--index-url URL]
python benchmarks/knowledge.py swaps MODEL DATA
"""

import argparse
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import redraft
from redraft.conversations.reading import read_conversations
from redraft.conversations.schema import Conversation, parse_conversation
from redraft.conversations.writing import write_conversations
from redraft.evaluation.cases import sample_cases
from redraft.knowledge.replacing import replace_facts
from redraft.knowledge.table import FactsFile
from redraft.process import settle_process

KINDS = ["lamp", "kettle", "blanket", "mirror", "basket", "toaster", "cushion", "shelf"]
VALUE = re.compile(r"\b[A-Z][a-z]{2,}\b|\d+")
CALENDAR = re.compile(r"day$|^(?:The|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")


def new_word(rng: random.Random) -> str:
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)).title()


def products(count: int) -> Iterator[tuple[str, str, str]]:
    rng = random.Random(0)
    for number in range(count):
        yield f"{new_word(rng)} {rng.choice(KINDS)}", f"${rng.randint(5, 400)}.{rng.randint(10, 99)}", f"u{number // 5}"


def asking(product: str, account: str, *reply: str) -> Conversation:
    turns = zip(("user", "assistant"), (f"How much is the {product}?", *reply), strict=False)
    return parse_conversation({"customer": account, "messages": [{"role": r, "content": text} for r, text in turns]})


def write_products(path: Path, count: int) -> Path:
    path.write_text("product,price,account\n" + "".join(",".join(row) + "\n" for row in products(count)))
    return path


def time_sizes(work: Path, index_url: str | None) -> None:
    work.mkdir(parents=True, exist_ok=True)
    logs = [asking(name, account, f"The {name} costs {price}.") for name, price, account in products(500)]
    write_conversations(logs, work / "logs.jsonl")
    facts = write_products(work / "facts.csv", 500)
    redraft.build(work / "logs.jsonl", work / "model", ["generator=none"], facts=facts, facts_public=True)
    print("| records | access | replaced in | opened in | median reply | right |\n" + "|---" * 6 + "|")
    for count in (1000, 1_000_000):
        write_products(facts, count)
        asked = random.Random(1).sample(list(products(count))[500:], 300)
        for owner in (None, "account"):
            started = time.process_time()
            replace_facts(work / "model", FactsFile(facts, not owner, owner), work / "model")
            replaced = time.process_time()
            model = redraft.load(work / "model", ["index=opensearch", f"index.url={index_url}"] if index_url else [])
            opened, times, right = time.process_time(), [], 0
            settle_process()
            for name, price, account in asked:
                began = time.perf_counter()
                right += price in (model.reply(asking(name, account)).reply or "")
                times.append(time.perf_counter() - began)
            print(
                f"| {count:,} | {'owned' if owner else 'public'} | {replaced - started:.1f} s | "
                f"{opened - replaced:.1f} s | {1000 * median(times):.1f} ms | {right / len(asked):.0%} |"
            )


def swapped(prompt: Conversation, rng: random.Random) -> tuple[Conversation, dict[str, str]]:
    """Each capitalised word and each number of the facts is new, there and in the messages."""
    old = {found for fact in prompt.facts for text in fact.values() for found in VALUE.findall(str(text))}
    new = {word.lower(): new_word(rng) for word in sorted(old) if word.isalpha() and not CALENDAR.search(word)}
    for digits in sorted(filter(str.isdigit, old)):  # hours stay hours
        new[digits] = str(int(digits) % 12 + 1 if int(digits) <= 12 else int(digits) + 7 * (int(digits) > 31))

    def changed(text: Any) -> str:
        return re.sub(r"[^\W\d_]+|\d+", lambda match: new.get(match[0].lower(), match[0]), str(text))

    messages = [message.model_copy(update={"content": changed(message.content)}) for message in prompt.messages]
    facts = [{field: changed(text) for field, text in fact.items()} for fact in prompt.facts]
    return prompt.model_copy(update={"messages": messages, "facts": facts}), new


def check_swaps(location: str, data: Path) -> None:
    model, rng = redraft.load(location), random.Random(0)
    settle_process()
    prompts = [case.prompt for case in sample_cases(read_conversations([data]), 1000).cases]
    answers = zip(prompts, model.reply_all(prompts), strict=True)
    grounded = [prompt for prompt, answer in answers if answer.suggestions and answer.suggestions[0].facts]
    for title, changed in (
        ("new names and numbers", [swapped(prompt, rng)[0] for prompt in grounded]),
        ("no facts", [prompt.model_copy(update={"facts": []}) for prompt in grounded]),
    ):
        stating = foreign = sent = 0
        for before, prompt, answer in zip(grounded, changed, model.reply_all(changed), strict=True):
            held, text = prompt.to_json().decode().lower(), answer.suggestions[0].text if answer.suggestions else ""
            gone = {word for word in swapped(before, rng)[1] if word not in held}
            foreign += any(word.lower() in gone for word in VALUE.findall(text[1:]))
            stating += bool(answer.suggestions and answer.suggestions[0].facts)
            sent += answer.reply is not None
        print(f"{title}: of {len(grounded)}, {stating} state a fact, {foreign} a value that is gone; {sent} are sent")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    sizes, swaps = commands.add_parser("sizes"), commands.add_parser("swaps")
    sizes.add_argument("--work", type=Path, required=True)
    sizes.add_argument("--index-url")
    sizes.set_defaults(run=lambda given: time_sizes(given.work, given.index_url))
    swaps.add_argument("model")
    swaps.add_argument("data", type=Path)
    swaps.set_defaults(run=lambda given: check_swaps(given.model, given.data))
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
