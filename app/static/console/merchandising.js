// Pins, boosts and synonyms.
import { button, card, el, field, form, labelled, paged, table } from "./parts.js";

const PAGE = 20;
const required = { required: "" };
const submit = (label) => el("button", { class: "primary" }, label);
const filled = (given) => Object.fromEntries(Object.entries(given).filter(([, value]) => value.trim()));
const time = (word, given) => given && `${word} ${new Date(given).toLocaleString()}`;
const inThisZone = (given) => (given ? new Date(new Date(given) - new Date(given).getTimezoneOffset() * 60000).toISOString().slice(0, 16) : "");

export function pins({ pins: listed, idle_pins: idle }, { change, post }) {
  const date = (name, label) => labelled(label, el("input", { name, type: "datetime-local" }));
  let edited;
  // A field that is left empty keeps what the pin has, unless the form was filled from that pin.
  const pin = async ({ prefix, ...rest }) => {
    const given = edited ? rest : filled(rest);
    for (const name of ["start", "end"]) if (name in given) given[name] = given[name] ? new Date(given[name]).toISOString() : null;
    // With another prefix, text, id or language it is another pin, which takes the old one's place.
    const isMoved = edited && ["prefix", "text", "id", "language"].some((name) => edited[name].toLowerCase() !== { prefix, ...given }[name].trim().toLowerCase());
    const isStored = isMoved && (await post("pin", { prefix, ...given }).catch(() => false));
    change(...(isStored ? ["unpin", edited] : ["pin", { prefix, ...given }]), "Pinned.");
  };
  const names = { prefix: "Prefix", text: "Text to pin", id: "or an entry's id", url: "Link", image: "Image", language: "Language" };
  const fields = form(pin, Object.entries(names).map(([name, label]) => field(name, label)), date("start", "From"), date("end", "Until"), submit("Pin"));
  const edit = (one) => {
    edited = one;
    for (const name in names) fields.elements.namedItem(name).value = one[name];
    for (const name of ["start", "end"]) fields.elements[name].value = inThisZone(one[name]);
    fields.elements.prefix.focus();
  };
  const row = ([one, whyIdle]) => [
    [el("bdi", null, one.text || `id ${one.id}`), whyIdle && el("small", { class: "failed" }, `Inactive: ${whyIdle}`), el("small", null, one.url)],
    [el("bdi", null, one.prefix || "(empty)"), el("small", null, [one.language, time("from", one.start), time("until", one.end)].filter(Boolean).join(" "))],
    [button("Edit", () => edit(one)), button("Unpin", () => change("unpin", one, "Unpinned."))],
  ];
  const draw = (some) => table(["Text", "Prefix", "Action"], some.map(row), "Nothing is pinned.");
  const about = "A pin comes first for everyone who types its prefix. One of an entry goes when the entry does.";
  return card("Pins", about, fields, paged(listed.map((one, place) => [one, idle[place]]), PAGE, draw));
}

export function boosts({ boosts: listed }, change) {
  const boost = ({ factor, ...named }) => change("boost", { ...filled(named), factor: Number(factor) }, "It holds on every node within 5 s.");
  const choices = { 3: "Boost a little", 10: "Boost", 1000: "Boost a lot", 0.3: "Bury a little", 0.01: "Bury" };
  const factor = el("select", { name: "factor", "aria-label": "How much" }, Object.entries(choices).map(([value, label]) => new Option(label, value, value === "10", value === "10")));
  const row = (one) => [el("bdi", null, one.filter || `id ${one.id}`), `× ${one.factor}`, button("Remove", () => change("unboost", one, "Removed."))];
  return card(
    "Boost and bury",
    "These entries rank as if they were that many times as popular.",
    form(boost, field("filter", "Like brand:acme or stock<1"), field("id", "or one entry's id"), factor, submit("Apply")),
    paged(listed, PAGE, (some) => table(["Entries", "Factor", "Action"], some.map(row), "Nothing is boosted or buried.")),
  );
}

export function synonyms({ synonyms: lines }, change) {
  const add = ({ line }) => change("synonyms", { synonyms: [line] }, "It holds on every node within 5 s.");
  const row = (line) => [el("bdi", null, line), button("Remove", () => change("synonyms/remove", { synonyms: [line] }, "Removed."))];
  return card(
    "Synonyms",
    "With “sofa, couch”, each finds the other. With “tv => television”, only tv finds the other.",
    form(add, field("line", "sofa, couch", { ...required, "aria-label": "Synonyms" }), submit("Add")),
    paged(lines.toReversed(), PAGE, (some) => table(["Words", "Action"], some.map(row), "There are none.")),
  );
}

/** For the playground: a synonym or a pin for the typed text. `mended` waits until the list shows it. */
export function mending(typed, mended) {
  const escaped = (text) => text.trim().replace(/[,;=\\]/g, "\\$&");
  const synonym = ({ meant }) => mended("synonyms", { synonyms: [`${escaped(typed())} => ${escaped(meant)}`] });
  const pin = (given) => mended("pin", { prefix: typed(), ...filled(given) });
  return [
    form(synonym, field("meant", "Your own word for it", required), submit("Add synonym")),
    form(pin, field("text", "Text to pin"), field("id", "or an entry's id"), field("url", "Link"), submit("Pin")),
  ];
}
