// What one row of the list shows.

const LABELS = {
  list: "Suggestions",
  count: "Suggestions:",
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
  return make("bdi", { class: "ft-text" }, ...parts, letters.slice(at).join(""));
};

const contentOf = (box, row) => {
  const { match, text, data, failed } = row;
  try {
    const own = box.render?.(row, highlighted(row));
    if (own) return [own];
  } catch (error) {
    reportError(error);
  }
  const label = failed ? "failed" : (match === "trending" || match === "history") && match;
  const place = data?.path && [data.repository, data.path !== text && data.path].filter(Boolean).join("/");
  const note = [label && labelOf(box, label), data?.kind !== "operator" && data?.kind, place].filter(Boolean).join(" · ");
  const image = typeof data?.image === "string" && { class: "ft-image", alt: "", referrerpolicy: "no-referrer", src: data.image };
  return [image && make("img", image), highlighted(row), note && make("bdi", { class: "ft-note" }, note)].filter(Boolean);
};
