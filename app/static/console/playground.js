// Typing into a collection: as a user sees it, and with the reasons for the order.
import { button, card, el, field, form, table } from "./parts.js";

export function playground({ collection, isPublic }) {
  if (!isPublic) return card("This collection needs a token", "The Ranking view shows its unscoped rows.");
  const value = new URLSearchParams(location.search).get("q") ?? "";
  const input = field("q", "Type something, typos and all", { value, spellcheck: "false" });
  const box = el("foretype-box", { collection, "no-events": "", "min-length": 1 }, input);
  const timing = el("p", null, "This is the search box that your users get.");
  box.addEventListener("foretype-reply", ({ detail: { reply, milliseconds } }) => {
    const degraded = reply.degraded ? ", without the engine" : "";
    timing.textContent = `Answered in ${milliseconds.toFixed(1)} ms by version ${reply.version}${degraded}.`;
  });
  const snippet =
    `<script src="${new URL("widget.js", location.href)}" defer></script>\n` +
    `<foretype-box collection="${collection}"><input name="q" aria-label="Search"></foretype-box>`;
  const copy = button("Copy", () => navigator.clipboard.writeText(snippet).then(() => (copy.textContent = "Copied")));
  const trial = card(`Try ${collection}`, null, timing, form(() => {}, box));
  trial.className = "playground";
  const paste = el("pre", null, snippet);
  return [trial, card("Add it to your page", "Paste this inside your search form.", paste, navigator.clipboard && copy)];
}

export async function ranking({ get, fail }) {
  const input = field("q", "Typed text");
  const results = el("div");
  const header = ["Suggestion", "Match", "Place", "Found by", "Read as", "Popularity", "Costs", "Score"];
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
  const update = async () => {
    const reply = await get(`/explain?${new URLSearchParams({ q: input.value })}`);
    if (reply.query === input.value) results.replaceChildren(table(header, reply.suggestions.map(row), "No suggestions."));
  };
  input.oninput = () => update().catch(fail);
  await update();
  const about =
    "Pins come first, then the best exact completion, then the rest by score: " +
    "the logarithm of popularity, less the cost of each liberty taken.";
  return card("Why each suggestion ranks where it does", about, form(() => {}, input), results);
}
