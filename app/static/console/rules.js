import { boosts, pins, synonyms } from "./merchandising.js";
import { button, card, el, field, form, number, table } from "./parts.js";

const PAGE = 50;
let place = { collection: null, q: "", offset: 0 }; // It outlasts the view, which is drawn anew after each change.

async function blockList({ collection, get, change, fail }) {
  if (place.collection !== collection) place = { collection, q: "", offset: 0 };
  const listing = el("div");
  const turnTo = async (more) => {
    const wanted = (place = { ...place, ...more });
    const { blocks, count } = await get(`/blocks?${new URLSearchParams({ q: wanted.q, offset: wanted.offset, size: PAGE })}`);
    if (wanted !== place) return;
    if (!blocks.length && wanted.offset) return turnTo({ offset: wanted.offset - PAGE });
    const row = (one) => [
      el("bdi", null, one.text),
      one.exact ? "exact" : "anywhere",
      button("Unblock", () => change("unblock", one, "Unblocked.")),
    ];
    const [first, last] = [wanted.offset, wanted.offset + blocks.length];
    const paging = [
      el("small", null, `${number(first + 1)} to ${number(last)} of ${number(count)}`),
      first > 0 && button("Previous", () => turnTo({ offset: first - PAGE }).catch(fail)),
      last < count && button("Next", () => turnTo({ offset: last }).catch(fail)),
    ];
    listing.replaceChildren(
      table(["Text", "Where", "Action"], blocks.map(row), wanted.q ? "No block holds that." : "Nothing is blocked."),
      el("div", { class: "actions" }, count > PAGE && paging),
    );
  };
  await turnTo();
  const oninput = ({ target }) => turnTo({ q: target.value, offset: 0 }).catch(fail);
  return [form(() => {}, field("q", "Search the list", { type: "search", value: place.q, oninput })), listing];
}

export async function rules(view) {
  const { get, change } = view;
  const overview = await get();
  const required = { required: "" };

  const block = ({ text, exact }) => change("block", { text, exact: Boolean(exact) }, "Blocked on every node within 5 s.");
  const exact = el("label", null, el("input", { type: "checkbox", name: "exact" }), " Exact");
  const blocking = card(
    "Blocks",
    "No suggestion may hold a blocked word or phrase. An exact block stops one whole suggestion. * stands for any letters.",
    form(block, field("text", "Word or phrase", required), exact, el("button", { class: "primary" }, "Block")),
    await blockList(view),
  );
  return el("div", { class: "columns halves" }, blocking, pins(overview, view), synonyms(overview, change), boosts(overview, change));
}
