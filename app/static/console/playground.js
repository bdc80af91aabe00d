// Typing into a collection: as a user sees it, and for operators with the reasons for the order.
import { mending } from "./merchandising.js";
import { button, card, el, field, form, table } from "./parts.js";

const MATCHES = {
  prefix: "Starts as typed", inner: "Has the typed words", words: "Has the words, in another order or form",
  alias: "Has them in another name", initials: "Has those initials", abbreviation: "Has longer words",
  typo: "Has them once a typo is mended", layout: "Has them in another keyboard layout", partial: "Has most of the words",
  composed: "Made up from popular words", pinned: "Pinned", history: "Searched for before", trending: "Trending",
};
const SLOTS = { "best completion": "The best that starts so goes first.", "equals the typed text": "It equals the typed text." };
const COSTS = {
  "no completion": "does not start as typed", inner: "words not at its start", "any order": "words apart",
  "guess inside": "a guess, and not at its start", form: "another form of a word", "left out": "lacks a word",
  variant: "a variant of a better row", accessory: "an accessory to what was typed", "other column": "a word is not in its title",
  "nothing more": "adds nothing", "doubted word": "the typed word is far rarer", "other locale": "another language or region",
};
const HEADER = ["Suggestion", "Why", "Score"];
const change = ([name, cost]) => `${cost > 0 ? "−" : "+"}${Math.abs(cost).toFixed(1)} ${COSTS[name] ?? name}`;
const row = ({ text, match, explain: why }) => [
  [el("bdi", null, text), why.id && why.id !== text.toLowerCase() && el("small", null, `id ${why.id}`)],
  [
    MATCHES[match],
    el("small", null, [`popularity ${why.popularity.toFixed(1)}`, ...Object.entries(why.costs).map(change)].join(", ")),
    el("small", null, SLOTS[why.slot]),
  ],
  why.score.toFixed(1),
];
const WAIT_MS = 500;
const WAITS = 12; // A rule holds on every node within 5 s.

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

export function playground({ collection, isOperator, call, get, post, fail, signIn }) {
  const value = new URLSearchParams(location.search).get("q") ?? "";
  const input = field("q", "Type something, typos and all", { value, spellcheck: "false" });
  const filters = field("filters", "Filters, like category:shoes | brand:acme");
  const scopes = field("scopes", "Scopes, like hr | legal");
  const wanted = field("wanted", "A suggestion that you expected");
  const box = el("foretype-box", { collection, "no-events": "", "min-length": 1 }, input);
  const status = el("p", { role: "status" }, "This is the search box that your users get.");
  const [reasons, verdict] = [el("div"), el("p")];
  let asked = 0;
  const mended = async (path, body) => {
    try {
      const before = JSON.stringify((await refresh())?.suggestions);
      await post(path, body);
      done.textContent = "Saved. Waiting for it to take effect…";
      for (let tries = 0; tries < WAITS; tries++) {
        await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
        if (JSON.stringify((await refresh())?.suggestions) !== before) return (done.textContent = "Saved. The list above is the new one.");
      }
      done.textContent = "Saved, but the list is as it was. You can remove it under Rules.";
    } catch (error) {
      fail(error);
    }
  };
  const done = el("p", { role: "status" });
  const mend = el("div", { hidden: "" }, el("h3", null, "Mend this list"), mending(() => input.value, mended), done);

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
      mend.hidden = !q.trim();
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
  const about = "Pins come first, and the rest go by score: popularity, less a cost for each difference. A point is a factor of 2.7.";
  const ranking = isOperator
    ? card("Why each row is there", about, reasons, mend, el("h3", null, "Why is another not?"), form(refresh, wanted), verdict)
    : signIn("Operators also see why each row is there, and can try scopes.");
  return [el("div", { class: "columns halves" }, trial, ranking), snippet(collection)];
}
