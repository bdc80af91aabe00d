// <foretype-box> adds suggestions to the <input> inside it. Whatever fails, that stays a plain input.
(() => {
  if (customElements.get("foretype-box")) return;

  const DEBOUNCE_MS = 50;
  const TIMEOUT_MS = 2000;
  const CACHE_MS = 30000; // Part of how long a blocked suggestion can still be seen.
  const PERSONAL_CACHE_MS = 2000; // A history changes from one moment to the next.
  const CACHE_SIZE = 200;
  const TOKEN_CHECK_MS = 1000; // How long an open list can outlast its user's sign-out.
  const LABELS = {
    list: "Suggestions",
    count: "Suggestions:",
    correction: "Did you mean",
    trending: "trending",
    history: "recent",
    remove: "Remove from history (Shift+Delete)",
  };
  const script = document.currentScript ?? document.querySelector('script[src$="widget.js"]');
  const home = new URL(".", script?.src || location.href).href;

  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :where(foretype-box) { position: relative; display: inline-block;
      --ft-bg: #fff; --ft-text: #1b1f27; --ft-muted: #596273; --ft-active: #e9eefc; --ft-line: #d5d9e2; }
    @media (prefers-color-scheme: dark) { :where(foretype-box) {
      --ft-bg: #1c2029; --ft-text: #e8ebf2; --ft-muted: #a7b0c2; --ft-active: #2c3650; --ft-line: #3a4152; } }
    .ft-popup { position: absolute; z-index: 1000; inset: 100% 0 auto; margin-top: 4px; padding: 4px;
      box-sizing: border-box; min-width: min(16em, 90vw); text-align: start; box-shadow: 0 8px 24px #0003;
      background: var(--foretype-background, var(--ft-bg)); color: var(--foretype-color, var(--ft-text));
      border: 1px solid var(--foretype-border, var(--ft-line)); border-radius: var(--foretype-radius, 8px); }
    .ft-popup [role=option], .ft-correction { padding: .45em .7em; cursor: pointer; border-radius: 5px; }
    .ft-popup [role=option] { display: flex; flex-wrap: wrap; gap: 0 .7em; align-items: baseline; }
    .ft-popup [role=option]:hover, .ft-popup [aria-selected=true] {
      background: var(--foretype-active, var(--ft-active)); }
    .ft-popup [aria-selected=true] { outline: 2px solid transparent; }
    .ft-popup mark { background: none; color: var(--foretype-highlight, inherit); font-weight: 700; }
    .ft-text { margin-inline-end: auto; overflow-wrap: anywhere; }
    .ft-note, .ft-remove, .ft-correction { color: var(--foretype-muted, var(--ft-muted)); }
    .ft-note { font-size: .8em; overflow-wrap: anywhere; }
    .ft-remove { margin: -.45em -.7em; margin-inline-start: 0; padding: .45em .9em; }
    .ft-live { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
    @media (pointer: coarse) { .ft-popup [role=option] { padding-block: .7em; } }`);

  // Children that are strings become text nodes, so no suggestion is ever read as HTML.
  const make = (tag, attributes, ...children) => {
    const element = document.createElement(tag);
    for (const name in attributes) element.setAttribute(name, attributes[name]);
    element.append(...children);
    return element;
  };

  const highlighted = ({ text, highlights }) => {
    const letters = [...text]; // The ranges count code points.
    const parts = [];
    let at = 0;
    for (const [start, end] of highlights) {
      parts.push(letters.slice(at, start).join(""), make("mark", {}, letters.slice(start, end).join("")));
      at = end;
    }
    return [...parts, letters.slice(at).join("")];
  };

  const bearer = (token) => (token ? { Authorization: `Bearer ${token}` } : {});

  let boxes = 0;

  class ForetypeBox extends HTMLElement {
    #input; #popup; #correction; #list; #live; #timer; #request; #connection; #callback; #tokenCheck;
    #lastToken = ""; // The one that the cache and the open list belong to. It is never sent again unasked.
    #calls = 0; // Calls of the token's callback are numbered.
    #answered = 0;
    #resetAfter = 0;
    #cache = new Map();
    #shown = [];
    #events = [];
    #active = -1;

    static observedAttributes = ["filter"];

    attributeChangedCallback(name, before, now) {
      if (before === now || !this.#input) return;
      this.#close();
      if (this.#input.matches(":focus")) this.#schedule(0);
    }

    get token() {
      return this.#callback;
    }

    set token(callback) {
      this.#callback = callback;
      if (!this.#lastToken) return;
      // Frameworks set it anew at each render, so the list stays if the same token comes at once.
      const slow = setTimeout(() => this.#useToken(""));
      this.#token().then(() => clearTimeout(slow));
    }

    connectedCallback() {
      if (Object.hasOwn(this, "token")) {
        // It was set before this script ran, and hides the setter.
        this.#callback = this.token;
        delete this.token;
      }
      const root = this.getRootNode();
      if (!root.adoptedStyleSheets.includes(styles)) root.adoptedStyleSheets.unshift(styles);
      // The input may be parsed, or added by a framework, after this element.
      const watcher = new MutationObserver(() => this.#enhance() && watcher.disconnect());
      if (!this.#enhance()) watcher.observe(this, { childList: true, subtree: true });
    }

    /** Forget the user and every cached reply, and close the list. */
    reset() {
      this.#resetAfter = this.#calls;
      this.#lastToken = "";
      this.#cache.clear();
      this.#close();
    }

    #enhance() {
      if (this.#input) return true;
      const input = (this.#input = this.querySelector("input"));
      if (!input) return false;
      const id = `foretype-${++boxes}`;
      this.#correction = make("div", { class: "ft-correction" });
      this.#list = make("div", { id, role: "listbox", "aria-label": this.#label("list") });
      this.#popup = make("div", { class: "ft-popup", hidden: "" }, this.#correction, this.#list);
      this.#live = make("div", { class: "ft-live", role: "status", "aria-live": "polite" });
      this.append(this.#popup, this.#live);
      const aria = { role: "combobox", "aria-autocomplete": "list", "aria-controls": id, "aria-expanded": false };
      for (const name in aria) input.setAttribute(name, aria[name]);
      input.autocomplete = "off";

      input.addEventListener("input", () => this.#schedule(DEBOUNCE_MS));
      input.addEventListener("keydown", (event) => this.#key(event));
      input.addEventListener("blur", () => this.#close());
      input.addEventListener("focus", () => {
        this.#connection?.remove();
        this.#connection = make("link", { rel: "preconnect", href: this.#url(""), crossorigin: "" });
        document.head.append(this.#connection);
        this.#schedule(0);
      });
      this.#popup.addEventListener("mousedown", (event) => event.preventDefault()); // Keep the focus.
      input.form?.addEventListener("submit", () => {
        this.#report("search", input.value);
        this.#cache.clear();
        this.#close();
      });
      if (this.hasAttribute("prefetch")) this.#reply("", new AbortController().signal).catch(() => {});
      return true;
    }

    #label(name) {
      return this.getAttribute(`label-${name}`) ?? LABELS[name];
    }

    #url(path) {
      const base = (this.getAttribute("url") ?? home).replace(/\/?$/, "/");
      return `${base}v1/${encodeURIComponent(this.getAttribute("collection") ?? "default")}/${path}`;
    }

    #given(...names) {
      return Object.fromEntries(names.map((name) => [name, this.getAttribute(name)]).filter((pair) => pair[1]));
    }

    /** The attribute holds one filter, or several between bars. */
    #filters() {
      return (this.getAttribute("filter") ?? "").split("|").filter((one) => one.trim());
    }

    /** The present user's token. A callback that fails, or that `reset` has overtaken, gives none. */
    async #token() {
      const call = ++this.#calls;
      const token = (await Promise.resolve().then(() => this.#callback?.()).catch(() => "")) || "";
      if (call <= this.#resetAfter) return "";
      // A slow answer must not undo a later one.
      if (call > this.#answered) this.#useToken(token);
      this.#answered = Math.max(this.#answered, call);
      return token;
    }

    #useToken(token) {
      if (token === this.#lastToken) return;
      this.#cache.clear();
      const wasPersonal = this.#lastToken;
      this.#lastToken = token;
      if (!wasPersonal || !this.#shown.length) return;
      this.#show({ suggestions: [] });
      if (this.#input.matches(":focus")) this.#schedule(0);
    }

    #watchToken() {
      clearTimeout(this.#tokenCheck);
      if (!this.#lastToken || !this.#shown.length || !this.isConnected) return;
      this.#tokenCheck = setTimeout(() => this.#token().then(() => this.#watchToken()), TOKEN_CHECK_MS);
    }

    #cancel() {
      clearTimeout(this.#timer);
      this.#request?.abort();
    }

    #schedule(delay) {
      this.#cancel();
      this.#select(-1);
      if ([...this.#input.value].length < Number(this.getAttribute("min-length"))) return this.#close();
      this.#timer = setTimeout(() => this.#update(), delay);
    }

    async #update() {
      const { signal } = (this.#request = new AbortController());
      this.#timer = setTimeout(() => this.#close(), TIMEOUT_MS);
      const reply = await this.#reply(this.#input.value, signal).catch(() => null);
      if (signal.aborted) return;
      clearTimeout(this.#timer);
      this.#show(reply ?? { suggestions: [] });
    }

    async #reply(q, signal) {
      const parameters = new URLSearchParams({ q, ...this.#given("size", "language", "region", "kind", "repo") });
      for (const filter of this.#filters()) parameters.append("filter", filter);
      const url = this.#url(`suggest?${parameters}`);
      const token = await this.#token();
      const cache = this.#cache;
      const started = performance.now();
      if (cache.get(url)?.expires > Date.now()) return cache.get(url).reply;
      const response = await fetch(url, { headers: bearer(token), signal });
      const reply = await response.json();
      if (!response.ok || token !== this.#lastToken) return null;
      cache.delete(url);
      if (!reply.degraded) cache.set(url, { reply, expires: Date.now() + (token ? PERSONAL_CACHE_MS : CACHE_MS) });
      if (cache.size > CACHE_SIZE) cache.delete(cache.keys().next().value);
      this.#tell("reply", { reply, milliseconds: performance.now() - started });
      return reply;
    }

    #show({ suggestions, correction }) {
      const open = suggestions.length > 0;
      const hint = correction ? [`${this.#label("correction")} `, make("b", { dir: "auto" }, correction)] : [];
      this.#shown = suggestions;
      this.#list.replaceChildren(...suggestions.map((one, place) => this.#option(one, place)));
      this.#correction.replaceChildren(...hint);
      this.#correction.hidden = !correction;
      this.#correction.onclick = () => this.#pick({ text: correction, match: "correction" });
      this.#popup.hidden = !open;
      this.#input.setAttribute("aria-expanded", open);
      const count = `${this.#label("count")} ${suggestions.length}. ${this.#correction.textContent}`;
      this.#live.textContent = open ? count : "";
      this.#watchToken();
      this.#select(-1);
    }

    #option(suggestion, place) {
      const { match, data } = suggestion;
      const marked = match === "trending" || match === "history";
      const note = [marked && this.#label(match), data?.kind, data?.path !== suggestion.text && data?.path];
      const option = make(
        "div",
        { id: `${this.#list.id}-${place}`, role: "option", "data-match": match },
        make("bdi", { class: "ft-text" }, ...highlighted(suggestion)),
        make("bdi", { class: "ft-note" }, note.filter(Boolean).join(" · ")),
      );
      const remove = make("span", { class: "ft-remove", "aria-hidden": true, title: this.#label("remove") }, "×");
      if (match === "history") {
        option.append(remove);
        option.setAttribute("aria-description", remove.title);
      }
      option.onclick = (event) => (event.target === remove ? this.#forget(suggestion) : this.#pick(suggestion));
      return option;
    }

    #close() {
      this.#cancel();
      if (this.#input) this.#show({ suggestions: [] });
    }

    #select(place) {
      const options = [...this.#list.children];
      this.#active = place;
      options.forEach((option, other) => option.setAttribute("aria-selected", other === place));
      if (place < 0) return this.#input.removeAttribute("aria-activedescendant");
      this.#input.setAttribute("aria-activedescendant", options[place].id);
      options[place].scrollIntoView({ block: "nearest" });
    }

    #key(event) {
      // Safari ends a composition before its last key event, which then has the code 229.
      if (event.isComposing || event.keyCode === 229) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const [active, stops] = [this.#shown[this.#active], this.#shown.length + 1];
      if (step && this.#popup.hidden) this.#schedule(0);
      else if (step) this.#select(((this.#active + 1 + step + stops) % stops) - 1);
      else if (event.key === "Enter" && active) this.#pick(active);
      else if (event.key === "Delete" && event.shiftKey && active?.match === "history") this.#forget(active);
      else if (event.key === "Escape" && !this.#popup.hidden) this.#close();
      else if (event.key === "Escape") return this.#cancel();
      else return;
      event.preventDefault();
    }

    #pick(suggestion) {
      const input = this.#input;
      // An operator such as `from:` is only the start of a search.
      const unfinished = suggestion.data?.kind === "operator";
      // Through the prototype's setter, so that React and its kind notice the change.
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, suggestion.text);
      input.dispatchEvent(new Event("input", { bubbles: true }));
      if (unfinished) return;
      this.#close();
      this.#report("click", suggestion.text);
      if (this.#tell("pick", suggestion)) input.form?.requestSubmit();
    }

    #forget(suggestion) {
      this.#cancel();
      this.#cache.clear();
      this.#show({ suggestions: this.#shown.filter((other) => other !== suggestion) });
      this.#send("DELETE", `history?${new URLSearchParams({ q: suggestion.text })}`);
    }

    #report(type, query) {
      if (!query.trim() || this.hasAttribute("no-events")) return;
      // A pick and the search that it submits go together, so that the service sees which came first.
      if (this.#events.push({ type, query, ...this.#given("language", "region") }) > 1) return;
      queueMicrotask(() => {
        const events = this.#events.splice(0);
        this.#send("POST", "events", JSON.stringify(events.length > 1 ? events : events[0]));
      });
    }

    async #send(method, path, body) {
      // If the page leaves before the token comes, an event goes without one.
      const sent = new AbortController();
      const leaving = new Promise((resolve) => addEventListener("pagehide", () => resolve(""), { signal: sent.signal }));
      const token = await Promise.race([this.#token(), leaving]);
      sent.abort();
      fetch(this.#url(path), { method, headers: bearer(token), body, keepalive: true }).catch(() => {});
    }

    #tell(name, detail) {
      return this.dispatchEvent(new CustomEvent(`foretype-${name}`, { detail, bubbles: true, cancelable: true }));
    }
  }

  customElements.define("foretype-box", ForetypeBox);
})();
