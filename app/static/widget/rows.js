// What one row of the list shows.

const LABELS = {
  list: "Suggestions",
  count: "Suggestions:",
  none: "No suggestions.",
  within: "in",
  search: "Searches",
  product: "Products",
  brand: "Brands",
  category: "Categories",
  correction: "Did you mean",
  trending: "trending",
  history: "recent",
  remove: "Remove from history (Shift+Delete)",
  failed: "could not be removed",
};

const labelOf = (box, name) => box.getAttribute(`label-${name}`) ?? LABELS[name];

// Children that are strings become text nodes, so no suggestion is ever read as HTML.
const make = (tag, attributes, ...children) => {
  const element = document.createElement(tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  element.append(...children.filter(Boolean));
  return element;
};

const highlighted = ({ text, highlights }) => {
  const letters = [...text]; // The ranges count code points.
  const parts = [];
  let at = 0;
  for (const [start, end] of highlights) {
    parts.push(letters.slice(at, start).join(""), make("mark", { class: "ft-mark" }, letters.slice(start, end).join("")));
    at = end;
  }
  // The span has the list's direction, so that all rows align alike.
  return make("span", { class: "ft-text" }, make("bdi", { class: "ft-letters" }, ...parts, letters.slice(at).join("")));
};

/** A number gets the box's `currency`. Any other price is shown as it is. */
const priceOf = (box, price) => {
  const currency = box.getAttribute("currency");
  if (!currency || isNaN(price)) return String(price);
  try {
    return Number(price).toLocaleString(box.closest("[lang]")?.lang || undefined, { style: "currency", currency });
  } catch {
    return `${price} ${currency}`;
  }
};

const usualRow = (box, row) => {
  const { match, text, failed, within, heading } = row;
  // A column keeps its own letter case, as in `Brand`.
  const data = Object.fromEntries(Object.entries(row.data ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
  const label = failed ? "failed" : (match === "trending" || match === "history") && match;
  const kind = !heading && !/^(operator|search)$/.test(data.kind) && data.kind;
  const place = data.path && [data.repository, data.path !== text && data.path].filter(Boolean).join("/");
  const note = within ? String(within.count) : [label && labelOf(box, label), data.brand, kind, place].filter(Boolean).join(" · ");
  const image = typeof data.image === "string" && { class: "ft-image", alt: "", referrerpolicy: "no-referrer", src: data.image };
  const words = highlighted(row);
  if (within) words.append(make("span", { class: "ft-correction" }, ` ${labelOf(box, "within")} ${within.value}`));
  const parts = [
    image && make("img", image),
    words,
    note && make("bdi", { class: "ft-note" }, note),
    data.price != null && make("bdi", { class: "ft-price" }, priceOf(box, data.price)),
  ];
  const usual = new DocumentFragment();
  usual.append(...parts.filter(Boolean));
  return usual;
};

const contentOf = (box, row) => {
  try {
    const own = box.render?.(row, highlighted(row), usualRow(box, row));
    if (own) return own;
  } catch (error) {
    reportError(error);
  }
  return usualRow(box, row);
};
