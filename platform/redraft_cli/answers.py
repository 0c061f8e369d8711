"""An answer, for a person to read."""

import json
from textwrap import shorten

from redraft.conversations.answer import Answer


def describe_answer(answer: Answer) -> str:
    reason = f"{answer.abstained} ({answer.escalation})" if answer.escalation else answer.abstained
    lines = [f"redraft> {answer.reply}" if answer.reply else f"redraft abstains: {reason}"]
    for best in answer.suggestions[:1]:
        if not answer.reply:
            lines.append(f"  suggestion: {best.text}" + (f" (needs {', '.join(best.needs)})" if best.needs else ""))
        lines.append(f"  confidence {best.confidence:.2f}, by {best.by}, from {best.source.id}: {best.source.text}")
        lines += [f"  skeleton: {best.skeleton}"] if best.skeleton else []
        lines += [f"  fact: {shorten(json.dumps(fact, ensure_ascii=False), 200)}" for fact in best.facts]
    return "\n".join(lines)
