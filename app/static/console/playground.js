// Typing into a collection: as a user sees it, and for operators with the reasons for the order.
import { button, card, el, field, form, table } from "./parts.js";

const HEADER = ["Suggestion", "Match", "Place", "Found by", "Read as", "Popularity", "Costs", "Score"];
const costs = (named) => Object.entries(named).map(([name, cost]) => `${name} ${cost.toFixed(1)}`).join(", ") || "–";
const row = ({ text, match, explain: why }) => [
  el("bdi", null, text),
  el("span", { class: "badge" }, match),
  why.slot,
  why.origin,
  el("bdi", null, why.read_as || "–"),
  why.popularity.toFixed(1),
  costs(why.costs),
  why.score.toFixed(1),
];

function outcome({ suggestions, degraded, version }, milliseconds) {
  const answered = `Answered in ${milliseconds.toFixed(1)} ms by version ${version}.`;
  if (degraded) return `${answered} The engine did not answer, so the list may be incomplete.`;
  return suggestions.length ? answered : `${answered} It has no suggestions for this text.`;
}

function snippet(collection) {
  const text =
    `<script src="${new URL("widget.js", location.href)}" async></script>\n` +
    `<foretype-box collection="${collection}"><input name="q" aria-label="Search"></foretype-box>`;
  const copy = button("Copy", () => navigator.clipboard.writeText(text).then(() => (copy.textContent = "Copied")));
  return card("Add it to your page", "Paste this inside your search form.", el("pre", null, text), navigator.clipboard && copy);
}

export function playground({ collection, isOperator, call, get, signIn }) {
  const value = new URLSearchParams(location.search).get("q") ?? "";
  const input = field("q", "Type something, typos and all", { value, spellcheck: "false" });
  const filters = field("filters", "Filters, like category:shoes | brand:acme");
  const scopes = field("scopes", "Scopes, like hr | legal");
  const wanted = field("wanted", "A suggestion that you expected");
  const box = el("foretype-box", { collection, "no-events": "", "min-length": 1 }, input);
  const status = el("p", { role: "status" }, "This is the search box that your users get.");
  const [reasons, verdict] = [el("div"), el("p")];
  let asked = 0;

  // It asks past every cache, so that a block or a promotion shows at once.
  box.source = async (q) => {
    const [turn, started] = [++asked, performance.now()];
    const parameters = new URLSearchParams({ q, _: Date.now() });
    for (const [name, list] of [["filter", filters], ["scope", scopes]]) {
      for (const one of list.value.split("|")) if (one.trim()) parameters.append(name, one.trim());
    }
    if (wanted.value.trim()) parameters.set("wanted", wanted.value);
    try {
      const reply = await (isOperator ? get(`/explain?${parameters}`) : call(`v1/${collection}/suggest?${parameters}`));
      if (turn !== asked) return reply;
      status.textContent = outcome(reply, performance.now() - started);
      if (isOperator) reasons.replaceChildren(table(HEADER, reply.suggestions.map(row), status.textContent));
      verdict.textContent = reply.wanted?.join(" ") ?? "";
      return reply;
    } catch (error) {
      status.textContent = error.message;
      reasons.replaceChildren();
      return null;
    }
  };
  const refresh = () => box.source(input.value);
  for (const other of [filters, scopes, wanted]) other.oninput = refresh;
  input.oninput = () => input.value || refresh();
  if (isOperator || value) refresh();

  const narrowing = form(() => {}, filters, isOperator && scopes);
  const trial = card(`Try ${collection}`, null, status, narrowing, form(() => {}, box));
  trial.className = "playground";
  const about =
    "Pins come first, then the best exact completion, then the rest by score: " +
    "the logarithm of popularity, less the cost of each liberty taken. " +
    "A row that does not complete the typed text costs 100, which puts it below all that do.";
  const ranking = isOperator
    ? card("Why each row is there", about, reasons, el("h3", null, "Why is another not?"), form(refresh, wanted), verdict)
    : signIn("Operators also see why each row is there, and can try scopes.");
  return [trial, ranking, snippet(collection)];
}
