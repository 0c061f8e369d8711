import { element } from "./dom.js";
import { suggestionCard } from "./suggestion.js";

const ROLES = { user: "Customer", assistant: "Agent", tool: "Tool" };
const REASONS = {
  low_confidence: "it is not sure enough",
  needs_agent: "the best reply has a blank, or claims an action that no tool reported",
  unfamiliar: "the logs have nothing like this message",
  no_match: "nothing was found",
  escalate: "this conversation is for a person",
  wrong_record: "the record is not the one that the customer asked about",
  unsupported_language: "it cannot check this language",
  uncertain_value: "it is not sure which value belongs in the reply",
  repeated: "the customer has already been told this",
  unseen_state: "the logs never show this reply for a record in this state",
  no_precedent: "the logs do not show this reply in a situation like this one",
  partial_answer: "the best reply may not answer the whole message",
  unseen_wording: "only one customer has had this wording",
};

const field = (id) => document.getElementById(id);
const parts = (id, separator) => field(id).value.split(separator).map((part) => part.trim()).filter(Boolean);

let messages = [];
let latestAsk = 0;

async function post(path, body) {
  const key = field("key").value.trim();
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `the service answered ${response.status}`);
}

function facts() {
  try {
    return [JSON.parse(field("facts").value.trim() || "[]")].flat();
  } catch (error) {
    throw new Error(`the facts are not JSON: ${error.message}`);
  }
}

function conversation() {
  return {
    messages,
    speaker: field("speaker").value.trim() || null,
    customer: field("customer").value.trim() || null,
    tags: parts("tags", ","),
    persona: parts("persona", "\n"),
    facts: facts(),
  };
}

/** Runs an action, and shows what it has to say or why it failed. */
async function reporting(action) {
  const status = field("status");
  try {
    status.textContent = (await action()) ?? "";
    status.className = "";
  } catch (error) {
    status.textContent = `Error: ${error.message}`;
    status.className = "error";
  }
}

function verdict(answer) {
  if (!answer || answer.abstained === "nothing_to_answer") return "Waiting for the customer.";
  const without = answer.degraded.length ? ` It had to do without the ${answer.degraded.join(" and ")}.` : "";
  return (answer.reply ? "Redraft would send the first." : `Redraft abstains: ${REASONS[answer.abstained]}.`) + without;
}

function showAnswer(answer) {
  const canTeach = messages.at(-1)?.role === "user";
  const actions = { use, forget, teach: canTeach ? teach : null };
  field("verdict").textContent = verdict(answer);
  field("suggestions").replaceChildren(...(answer?.suggestions ?? []).map((one) => suggestionCard(one, actions)));
  field("own").hidden = !canTeach;
}

async function ask() {
  const number = ++latestAsk;
  const answer = await post("v1/reply", conversation());
  if (number === latestAsk) showAnswer(answer); // a slower answer to an earlier question is stale
}

function setMessages(changed) {
  messages = changed;
  const items = messages.map((message) => {
    const remove = element("button", { type: "button", ariaLabel: "Remove this message" }, "×");
    remove.onclick = () => setMessages(messages.filter((other) => other !== message));
    return element("li", { className: message.role }, element("b", {}, ROLES[message.role]), remove, element("p", {}, message.content));
  });
  field("messages").replaceChildren(...items);
  items.at(-1)?.scrollIntoView({ block: "nearest" });
  showAnswer(null);
  return reporting(ask);
}

function use(text) {
  return setMessages([...messages, { role: "assistant", content: text }]);
}

function teach(say) {
  return reporting(async () => {
    const asked = conversation();
    await post("v1/teach", { when: messages.at(-1).content, say, tags: asked.tags, written_for: asked });
    field("better").value = "";
    await ask();
    return "Taught.";
  });
}

/** An edit is forgotten by its own words, since its source may be a good reply. No stored reply need have them. */
function forget(suggestion) {
  return reporting(async () => {
    const isStored = suggestion.by === "retrieval";
    await post("v1/forget", isStored ? { id: suggestion.source.id } : { text: suggestion.text, allow_missing: true });
    await ask();
    return "Forgotten.";
  });
}

field("composer").onsubmit = (event) => {
  event.preventDefault();
  setMessages([...messages, { role: field("role").value, content: field("message").value }]);
  field("composer").reset();
};
field("message").onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    field("composer").requestSubmit();
  }
};
field("own").onsubmit = (event) => {
  event.preventDefault();
  teach(field("better").value);
};
field("use-own").onclick = () => {
  if (!field("own").reportValidity()) return;
  use(field("better").value);
  field("own").reset();
};
field("clear").onclick = () => setMessages([]);
field("context").onchange = () => reporting(ask);
// With suggestions on show, asking again would take the button from under the click that left this field.
field("key").onchange = () => field("suggestions").childElementCount || reporting(ask);
