// From a reply to the rows of one list.

const RECENT_SHOWN = 3;
const RECENT_KEPT = 20;
const CATEGORIES_SHOWN = 2;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const isSame = (one, other) => ["text", "entry", "collection", "within"].every((name) => JSON.stringify(one[name]) === JSON.stringify(other[name]));

/** Whether a row that came for an earlier text still holds all the typed words. */
const fits = (row, typed) => folded(typed).split(/\s+/).every((word) => folded(row.text).includes(word));

/** Each of `sections="shop:search:4, shop:product:5?price<100"` is its name and its own filters. */
const sectionsOf = (box) => (box.getAttribute("sections") ?? "").split(/,\s*(?=[a-z0-9][\w-]*\s*(?:[:?,]|$))/).filter((one) => one.trim()).map((one) => one.trim().split("?"));

/** One reply with the rows of all sections. Each row knows its heading and its collection. */
const flattened = (box, { query, sections }) => {
  const rows = sections.flatMap(({ collection, kind, suggestions, version }, place) => {
    const heading = box.getAttribute(`label-section-${place + 1}`) ?? labelOf(box, kind) ?? (kind || collection);
    const own = suggestions.map((row) => ({ ...row, heading, collection, version }));
    // The best search is offered in its categories too.
    const within = (own[0]?.data?.within ?? []).slice(0, CATEGORIES_SHOWN).map(({ filter, count }) => {
      const [, facet, value] = filter.match(/([^:]*):(.*)/);
      return { ...own[0], match: "within", within: { filter, facet, value, count } };
    });
    return own.toSpliced(1, 0, ...within);
  });
  // A word is no mistake if any section has it.
  const isSound = sections.some((one) => !one.correction && one.suggestions.some((row) => /^(prefix|inner|words)$/.test(row.match)));
  const correction = (!isSound && sections.find((one) => one.correction)?.correction) || null;
  const degraded = sections.some((one) => one.degraded || one.error?.status >= 500);
  return { query, correction, degraded, sections, version: sections[0].version, suggestions: rows };
};

/** A guest's last searches, which never leave their browser. */
class Recent {
  #key;

  constructor(key) {
    this.#key = key;
  }

  /** They go first, as a signed-in user's history does. */
  addedTo(reply, typed) {
    const start = folded(typed).trimStart();
    // A search that has its categories stays with them.
    const says = (row, text) => folded(text) === folded(row.text) && !row.data?.url && !row.entry;
    const hasCategories = (text) => reply.suggestions.some((row) => row.within && says(row, text));
    const texts = this.#read().filter((text) => folded(text).startsWith(start) && !hasCategories(text)).slice(0, RECENT_SHOWN);
    const own = texts.map((text) => ({ text, match: "history", highlights: [], isLocal: true }));
    return { ...reply, suggestions: [...own, ...reply.suggestions.filter((row) => !texts.some((text) => says(row, text)))] };
  }

  remember(text) {
    if (text.trim()) this.#write([text.trim(), ...this.#without(text.trim())].slice(0, RECENT_KEPT));
  }

  forget(text) {
    this.#write(this.#without(text));
  }

  #without(text) {
    return this.#read().filter((one) => folded(one) !== folded(text));
  }

  // Storage may be turned off, or full.
  #read() {
    try {
      return JSON.parse(localStorage[this.#key()]).filter((one) => typeof one === "string");
    } catch {
      return [];
    }
  }

  #write(texts) {
    try {
      localStorage[this.#key()] = JSON.stringify(texts);
    } catch {}
  }
}
