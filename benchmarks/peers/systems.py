"""Each system is built from pairs of a context and a reply, and gives a function from a prompt to a reply."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

Pair = dict[str, str]  # message, context and reply
Prompt = dict[str, Any]  # message, context, facts and the whole conversation
System = Callable[[Prompt], str]


def _bm25_search(pairs: list[Pair]) -> Callable[[Prompt, int], list[str]]:
    import bm25s

    index = bm25s.BM25()
    index.index(bm25s.tokenize([pair["context"] for pair in pairs], show_progress=False), show_progress=False)

    def search(prompt: Prompt, count: int) -> list[str]:
        rows, _ = index.retrieve(bm25s.tokenize(prompt["context"], show_progress=False), k=count, show_progress=False)
        return [pairs[row]["reply"] for row in rows[0]]

    return search


def bm25(pairs: list[Pair], work: Path) -> System:
    search = _bm25_search(pairs)
    return lambda prompt: search(prompt, 1)[0]


def minilm(pairs: list[Pair], work: Path) -> System:
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, network = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()

    @torch.inference_mode()
    def encode(texts: list[str]) -> torch.Tensor:
        batch = tokenizer(texts, padding=True, truncation=True, max_length=128, return_tensors="pt")
        states = network(**batch).last_hidden_state * batch["attention_mask"][:, :, None]
        return torch.nn.functional.normalize(states.sum(dim=1))

    replies = {pair["message"]: pair["reply"] for pair in pairs}
    messages = sorted(replies, key=lambda message: len(tokenizer.tokenize(message)))
    vectors = torch.cat([encode(messages[start : start + 64]) for start in range(0, len(messages), 64)])
    return lambda prompt: replies[messages[int((vectors @ encode([prompt["message"]])[0]).argmax())]]


def chatterbot(pairs: list[Pair], work: Path) -> System:
    from chatterbot import ChatBot
    from chatterbot.conversation import Statement

    (database := work / "chatterbot.sqlite").unlink(missing_ok=True)
    bot = ChatBot("peer", database_uri=f"sqlite:///{database}", read_only=True)
    # What its trainers store, with the tagging done in batches.
    asked, replied = (bot.tagger.get_text_index_string([pair[side] for pair in pairs]) for side in ("message", "reply"))
    bot.storage.create_many(
        [
            Statement(
                pair["reply"],
                pair["message"],
                search_text=reply,
                search_in_response_to=message,
                conversation="training",
            )
            for pair, message, reply in zip(pairs, asked, replied, strict=True)
        ]
    )
    return lambda prompt: bot.get_response(prompt["message"]).text


def smollm(pairs: list[Pair], work: Path) -> System:
    from transformers import pipeline

    search, generate = (
        _bm25_search(pairs),
        pipeline("text-generation", "HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32"),
    )

    def answer(prompt: Prompt) -> str:
        examples = "\n".join(f"- {reply}" for reply in search(prompt, 3))
        instructions = (
            f"You are a support agent. Reply briefly.\nFacts: {prompt['facts'][:600]}\nPast replies:\n{examples}"
        )
        turns = [m for m in prompt["conversation"]["messages"] if m["role"] in ("user", "assistant")][-3:]
        chat = generate([{"role": "system", "content": instructions}, *turns], max_new_tokens=48, do_sample=False)
        return str(chat[0]["generated_text"][-1]["content"])

    return answer


def redraft(pairs: list[Pair], work: Path) -> System:
    """It is built beforehand, by its own command. Where it abstains, its first suggestion counts."""
    from redraft_cli.loading import load_model

    model = load_model(json.loads((work / "build.json").read_text())["model"], [])
    return lambda prompt: next((one.text for one in model.reply(prompt["conversation"]).suggestions), "")
