import { button, card, el, field, form, number, table } from "./parts.js";

const time = (word, given) => given && `${word} ${new Date(given).toLocaleString()}`;
const when = ({ start, end }) => [time("from", start), time("until", end)].filter(Boolean).join(" ");

export async function rules({ get, change }) {
  const { blocks, block_count: count, pins } = await get();
  const required = { required: "" };

  const block = ({ text, exact }) => change("block", { text, exact: Boolean(exact) }, "Blocked on every node within 5 s.");
  const exact = el("label", null, el("input", { type: "checkbox", name: "exact" }), " Exact");
  const blockRows = blocks.map((one) => [
    el("bdi", null, one.text),
    one.exact ? "exact" : "anywhere",
    button("Unblock", () => change("unblock", one, "Unblocked.")),
  ]);
  const blocking = card(
    "Blocks",
    "No suggestion may hold a blocked word or phrase. An exact block stops one whole suggestion.",
    form(block, field("text", "Word or phrase", required), exact, el("button", { class: "primary" }, "Block")),
    table(["Text", "Where", "Action"], blockRows, "Nothing is blocked."),
    count > blocks.length && el("p", null, `These are the first of ${number(count)}. foretype block lists all.`),
  );

  const pin = (given) => change("pin", given, "Pinned.");
  const pinRows = pins.map((one) => [
    el("bdi", null, one.text),
    [el("bdi", null, one.prefix || "(empty)"), when(one) && el("small", null, when(one))],
    button("Unpin", () => change("unpin", one, "Unpinned.")),
  ]);
  const pinning = card(
    "Pins",
    "A pinned text comes first for everyone who types its prefix, unless it is blocked.",
    form(pin, field("prefix", "Prefix"), field("text", "Text to pin", required), el("button", { class: "primary" }, "Pin")),
    table(["Text", "Prefix", "Action"], pinRows, "Nothing is pinned."),
  );
  return el("div", { class: "columns" }, blocking, pinning);
}
