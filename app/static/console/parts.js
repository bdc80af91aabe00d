// Building blocks. Children that are strings become text nodes, so nothing is ever read as HTML.

export function el(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name === "style") Object.assign(element.style, value); // The policy forbids style attributes.
    else if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "–");
export const sum = (values) => values.reduce((a, b) => a + b, 0);
// The second click of a double one would hit whatever has taken the button's place.
export const button = (label, action, more) =>
  el("button", { type: "button", onclick: (event) => event.detail < 2 && void action(), ...more }, label);
export const columns = (...children) => el("div", { class: "columns" }, children);
export const figure = (label, value) => el("section", null, el("small", null, label), el("span", { class: "figure" }, value));
export const field = (name, label, more) =>
  el("input", { name, placeholder: label, "aria-label": label, autocomplete: "off", dir: "auto", ...more });

export const card = (title, about, ...children) =>
  el("section", null, el("h2", null, title), about && el("p", null, about), ...children);

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return el("form", { onsubmit }, ...children);
}

export function table(header, rows, empty) {
  if (!rows.length) return el("p", null, empty);
  const cells = (row) => row.map((cell, i) => el("td", { "data-label": header[i] }, cell));
  return el(
    "table",
    { class: header.length > 3 ? "wide" : "" },
    el("thead", null, el("tr", null, header.map((name) => el("th", null, name)))),
    el("tbody", null, rows.map((row) => el("tr", null, cells(row)))),
  );
}

/** Rows are a label, a value and its caption. */
export function bars(rows) {
  const most = Math.max(...rows.map((row) => row[1])) || 1;
  const cells = ([label, value, caption]) => [
    el("bdi", null, label),
    el("i", { style: { width: `${(100 * value) / most}%` } }),
    el("span", null, caption),
  ];
  return el("div", { class: "bars" }, rows.flatMap(cells));
}

/** Many rows, a page at a time. `draw` makes the elements for some of them. */
export function paged(rows, size, draw) {
  const holder = el("div");
  const turnTo = (first) => {
    const last = Math.min(first + size, rows.length);
    const paging = [
      el("small", null, `${number(first + 1)} to ${number(last)} of ${number(rows.length)}`),
      first > 0 && button("Previous", () => turnTo(first - size)),
      last < rows.length && button("Next", () => turnTo(last)),
    ];
    holder.replaceChildren(draw(rows.slice(first, last)), rows.length > size ? el("div", { class: "actions" }, paging) : "");
  };
  turnTo(0);
  return holder;
}

export const labelled = (label, input) => el("label", { class: "labelled" }, el("small", null, label), input);
