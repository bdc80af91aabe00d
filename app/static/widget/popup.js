const DOUBLE_CLICK_MS = 500;
const EDGE = 4; // pixels between the list and the viewport's edge
let popups = 0;

/** The list under an input, and what a screen reader is told of it. */
class Popup {
  list = make("div", { class: "ft-list", id: `foretype-${++popups}`, role: "listbox" });
  element = make("div", { class: "ft-popup", "data-foretype": "popup", popover: "manual", tabindex: -1 }, this.list);
  status = make("div", { "data-foretype": "status", role: "status", "aria-live": "polite" });
  input;
  rows = []; // the correction, and then the suggestions
  #box; #onPick; #onRemove;
  #options = [];
  #active = -1;
  #isInputSeen = true;
  #sight = new IntersectionObserver((seen) => (this.#isInputSeen = seen.at(-1).isIntersecting));
  #deafUntil = 0;

  constructor(box, onPick, onRemove) {
    this.#box = box;
    this.#onPick = onPick;
    this.#onRemove = onRemove;
  }

  get activeRow() {
    return this.rows[this.#active];
  }

  show({ suggestions, correction, query, degraded }) {
    const open = suggestions.length > 0;
    this.rows = open && correction ? [{ text: correction, match: "correction" }, ...suggestions] : suggestions;
    this.#options = this.rows.map((one, place) => this.#option(one, place));
    this.list.replaceChildren(...this.#grouped());
    if (this.element.isConnected) this.element.togglePopover(open);
    this.input?.setAttribute("aria-expanded", open);
    const hint = correction ? `${labelOf(this.#box, "correction")} ${correction}` : "";
    const none = query?.trim() && !degraded ? labelOf(this.#box, "none") : "";
    this.status.textContent = open ? `${labelOf(this.#box, "count")} ${suggestions.length}. ${hint}` : none;
    this.#sight.disconnect();
    if (open) this.#sight.observe(this.input);
    this.place();
    this.select(-1);
  }

  /** To the next row that is wanted. Past either end of the list comes the input itself. */
  move(step, isWanted) {
    const stops = this.rows.length + 1;
    let place = this.#active;
    do place = ((place + 1 + step + stops) % stops) - 1;
    while (place >= 0 && !isWanted(this.rows[place]));
    this.select(place);
  }

  select(place) {
    const options = this.#options;
    this.#active = place;
    options.forEach((option, other) => option.setAttribute("aria-selected", other === place));
    if (place < 0) return this.input?.removeAttribute("aria-activedescendant");
    this.input.setAttribute("aria-activedescendant", options[place].id);
    options[place].scrollIntoView({ block: "nearest" });
  }

  /** The list is in the top layer. It goes below the input, or above if it fits better there. */
  place() {
    if (!this.rows.length) return;
    const { left, right, top, bottom, width } = this.input.getBoundingClientRect();
    const { offsetLeft: x, offsetTop: y, width: wide, height: high } = visualViewport;
    const { direction, fontSize } = getComputedStyle(this.input);
    const set = (name, value) => this.element.style.setProperty(`--ft-${name}`, value);
    set("visibility", this.#isInputSeen && bottom >= y && top <= y + high ? "visible" : "hidden");
    set("size", `clamp(14px, ${fontSize}, 16px)`);
    const [above, below] = [top - y - 2 * EDGE, y + high - bottom - 2 * EDGE];
    const own = Math.min(Math.max(width, 256), wide - 2 * EDGE);
    set("width", `${own}px`);
    const isAbove = above > below && this.element.scrollHeight > below;
    set("height", `${isAbove ? above : below}px`);
    const start = Math.max(x + EDGE, Math.min(direction === "rtl" ? right - own : left, x + wide - own - EDGE));
    set("inset", `${isAbove ? top - EDGE - this.element.offsetHeight : bottom + EDGE}px auto auto ${start}px`);
  }

  /** Rows that follow each other under one heading form a group. */
  #grouped() {
    const children = [];
    this.rows.forEach(({ heading }, place) => {
      const option = this.#options[place];
      if (!heading) return children.push(option);
      if (heading === this.rows[place - 1]?.heading) return children.at(-1).append(option);
      const title = make("div", { class: "ft-heading", "aria-hidden": true }, heading);
      children.push(make("div", { class: "ft-group", role: "group", "aria-label": heading }, title, option));
    });
    return children;
  }

  #option(row, place) {
    const option = make("div", { class: "ft-option", id: `${this.list.id}-${place}`, role: "option", "data-match": row.match });
    const remove = make("span", { class: "ft-remove", "aria-hidden": true, title: labelOf(this.#box, "remove") }, "×");
    if (row.match === "correction") {
      option.append(make("span", { class: "ft-correction" }, `${labelOf(this.#box, "correction")} `, make("b", { dir: "auto" }, row.text)));
    } else option.append(contentOf(this.#box, row));
    if (row.match === "history") {
      option.append(remove);
      option.setAttribute("aria-description", remove.title);
    }
    // The second click of a double one would hit the row that has moved up.
    option.onclick = ({ target, timeStamp }) => {
      if (timeStamp < this.#deafUntil) return;
      if (target !== remove) return this.#onPick(row);
      this.#deafUntil = timeStamp + DOUBLE_CLICK_MS;
      this.#onRemove(row);
    };
    return option;
  }
}
