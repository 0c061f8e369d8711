import { wordDiff } from "./diff.js";
import { element } from "./dom.js";

/** The text, with an input in the place of each blank. */
function withBlanks({ text, needs }) {
  return text.split(/(\{[\p{L}\p{N}_]+\})/u).map((part) => {
    const name = part.slice(1, -1);
    if (part !== `{${name}}` || !needs.includes(name)) return part;
    return element("input", { placeholder: name, ariaLabel: name, required: true, size: Math.max(name.length, 8) });
  });
}

function origin({ by, source }) {
  if (source.id.startsWith("taught-")) return "taught";
  if (source.id.startsWith("faq-")) return "from the FAQ";
  return by === "retrieval" ? "from the logs" : `written by the ${by}`;
}

export function suggestionCard(suggestion, { use, teach, forget }) {
  const { confidence, needs, source } = suggestion;
  const parts = withBlanks(suggestion);
  const form = element("form", { onsubmit: (event) => event.preventDefault() }, element("p", { className: "text" }, ...parts));
  const whenFilled = (action) => () => form.reportValidity() && action(parts.map((part) => part.value ?? part).join(""));
  const button = (label, onclick, className = "") => element("button", { type: "button", onclick, className }, label);

  if (needs.includes("action")) {
    form.append(element("p", { className: "warning" }, "This says that something was done. Check that it was."));
  }
  if (source.text !== suggestion.text) {
    const runs = wordDiff(source.text, suggestion.text).map(([kind, text]) => element(kind, {}, text));
    form.append(element("p", { className: "diff" }, ...runs));
  }
  const about = [`${Math.round(100 * confidence)}%`, origin(suggestion), source.time, source.id].filter(Boolean);
  form.append(
    element(
      "footer",
      {},
      element("meter", { value: confidence, low: 0.3, high: 0.5, optimum: 1, ariaLabel: "Confidence" }),
      element("small", {}, about.join(" · ")),
      button("Use", whenFilled(use), "primary"),
      ...(teach ? [button("Teach", whenFilled(teach))] : []),
      button("Forget", () => forget(suggestion), "danger"),
    ),
  );
  return element("li", {}, form);
}
