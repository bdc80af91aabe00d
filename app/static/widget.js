// <foretype-box> adds suggestions to the <input> inside it. Whatever fails, that stays a plain input.
(() => {
  if (customElements.get("foretype-box")) return;

  const DEBOUNCE_MS = 50;
  const STALE_MS = 1000; // How long a list may outlast its text.
  const TIMEOUT_MS = 2000;
  const CACHE_MS = 30000; // Part of how long a blocked suggestion can still be seen.
  const PERSONAL_CACHE_MS = 2000; // A history changes from one moment to the next.
  const CACHE_SIZE = 200;
  const TOKEN_CHECK_MS = 1000; // How long an open list can outlast its user's sign-out.
  const DOUBLE_CLICK_MS = 500;
  const EDGE = 4; // pixels between the list and the viewport's edge
  const INPUT = "input:is(:not([type]), [type=search], [type=text]):not([hidden])";
  const QUALIFIERS = /\b(repo|lang|kind|file|path):[^\s:]+(?= )/g;
  const NOTHING = { suggestions: [] };
  const LABELS = {
    list: "Suggestions",
    count: "Suggestions:",
    correction: "Did you mean",
    trending: "trending",
    history: "recent",
    remove: "Remove from history (Shift+Delete)",
    failed: "could not be removed",
  };
  const script = document.currentScript ?? document.querySelector('script[src$="widget.js"]');
  const home = new URL(".", script?.src || location.href).href;

  const styles = new CSSStyleSheet();
  // Every rule of the list is made important, so that no rule of the page can break it.
  styles.replaceSync(`
    :where(foretype-box) { display: contents;
      --ft-bg: #fff; --ft-text: #1b1f27; --ft-muted: #596273; --ft-active: #e9eefc; --ft-line: #d5d9e2; }
    @media (prefers-color-scheme: dark) { :where(foretype-box) {
      --ft-bg: #1c2029; --ft-text: #e8ebf2; --ft-muted: #a7b0c2; --ft-active: #2c3650; --ft-line: #3a4152; } }` + `
    foretype-box :where([class^=ft-]) { all: revert; }
    .ft-popup { inset: var(--ft-inset); width: var(--ft-width); max-height: var(--ft-height); margin: 0; padding: 4px;
      box-sizing: border-box; overflow: auto; white-space: normal; text-align: start; box-shadow: 0 8px 24px #0003;
      background: var(--foretype-background, var(--ft-bg)); color: var(--foretype-color, var(--ft-text));
      border: 1px solid var(--foretype-border, var(--ft-line)); border-radius: var(--foretype-radius, 8px); }
    .ft-option { display: flex; gap: .7em; align-items: center; padding: .45em .7em; cursor: pointer; border-radius: 5px; }
    .ft-option:hover, .ft-option[aria-selected=true] { background: var(--foretype-active, var(--ft-active)); }
    .ft-option[aria-selected=true] { outline: 2px solid transparent; }
    .ft-mark { background: none; color: var(--foretype-highlight, inherit); font-weight: 700; }
    .ft-image { width: 2.2em; height: 2.2em; flex: none; object-fit: contain; }
    .ft-text { margin-inline-end: auto; overflow-wrap: anywhere; }
    .ft-note, .ft-remove, .ft-correction { color: var(--foretype-muted, var(--ft-muted)); }
    .ft-note { max-width: 50%; font-size: .8em; text-align: end; overflow-wrap: anywhere; }
    .ft-remove { margin: -.45em -.7em; padding: .45em .9em; }
    .ft-live { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
    @media (pointer: coarse) { .ft-option { padding-block: .7em; } }`.replaceAll(";", " !important;"));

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

  // A visitor stays in one bucket, so that an experiment always shows them the same version.
  let bucket = Math.floor(Math.random() * 100);
  try {
    if (/^\d\d?$/.test(localStorage["foretype-bucket"])) bucket = Number(localStorage["foretype-bucket"]);
    localStorage["foretype-bucket"] = bucket;
  } catch {}

  let boxes = 0;

  class ForetypeBox extends HTMLElement {
    #input; #timer; #staleTimer; #request; #connection; #listeners; #callback; #tokenCheck;
    #list = make("div", { class: "ft-list", id: `foretype-${++boxes}`, role: "listbox" });
    #popup = make("div", { class: "ft-popup", popover: "manual" }, this.#list);
    #live = make("div", { class: "ft-live", role: "status", "aria-live": "polite" });
    #watcher = new MutationObserver(() => this.#enhance());
    #lastToken = ""; // The one that the cache and the open list belong to. It is never sent again unasked.
    #refusedToken = "";
    #calls = 0; // Calls of the token's callback are numbered.
    #answered = 0;
    #resetAfter = 0;
    #cache = new Map();
    #reply = NOTHING; // the one that is shown
    #rows = []; // its correction, and then its suggestions
    #active = -1;
    #deafUntil = 0;
    #events = [];
    #picked; // what the search of a pick will report
    #version; #lastEmpty;
    #inExperiment = false; // Otherwise the bucket is not sent, so that all visitors share cached replies.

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
      const { signal } = (this.#listeners = new AbortController());
      const on = (target, type, listener) => target.addEventListener(type, listener, { signal, capture: target !== this });
      // They listen on the box, since a framework may replace the input.
      const onInput = (type, listener) => on(this, type, (event) => event.target === this.#enhance() && listener(event));
      onInput("input", () => this.#typed());
      onInput("keydown", (event) => this.#key(event));
      onInput("focusin", () => this.#focused());
      onInput("focusout", () => this.#close());
      on(this.#popup, "mousedown", (event) => event.preventDefault()); // Keep the focus.
      on(root, "submit", (event) => event.target === this.#input?.form && this.#searched());
      for (const target of [window, visualViewport]) for (const type of ["scroll", "resize"]) on(target, type, () => this.#place());
      this.#watcher.observe(this, { childList: true, subtree: true });
      this.#enhance();
      if (this.hasAttribute("prefetch")) this.#ask("").catch(() => {});
    }

    disconnectedCallback() {
      this.#listeners.abort();
      this.#watcher.disconnect();
      this.#connection?.remove();
      this.#close();
    }

    /** Forget the user and every cached reply, and close the list. */
    reset() {
      this.#resetAfter = this.#calls;
      this.#lastToken = "";
      this.#cache.clear();
      this.#close();
    }

    #enhance() {
      const input = this.querySelector(INPUT);
      if (input && !this.contains(this.#popup)) this.append(this.#popup, this.#live);
      if (input === this.#input) return input;
      this.#input = input;
      const aria = { role: "combobox", "aria-autocomplete": "list", "aria-controls": this.#list.id, autocomplete: "off" };
      for (const name in aria) input?.setAttribute(name, aria[name]);
      // A label around the box would add the list's text to the input's name.
      if (input) input.ariaLabel ??= this.closest("label")?.textContent;
      this.#list.ariaLabel = this.#label("list");
      this.#close();
      if (input?.matches(":focus")) this.#focused(); // The script may have come after the user.
      return input;
    }

    #focused() {
      this.#connection?.remove();
      this.#connection = make("link", { rel: "preconnect", href: this.#url(""), crossorigin: "" });
      document.head.append(this.#connection);
      this.#schedule(0);
    }

    #typed() {
      const [now, before] = [this.#input.value, this.#reply.query ?? ""];
      this.#picked = null;
      // The old list bridges the wait only while the text grows or shrinks at its end, and never for long.
      if (!now.startsWith(before) && !before.startsWith(now)) this.#show(NOTHING);
      this.#staleTimer ??= setTimeout(() => (this.#active < 0 ? this.#show(NOTHING) : (this.#staleTimer = null)), STALE_MS);
      this.#schedule(DEBOUNCE_MS);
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

    /** The present user's token. A callback that fails, or that `reset` has overtaken, gives none. */
    async #token(expired = false) {
      const call = ++this.#calls;
      let token = (await Promise.resolve().then(() => this.#callback?.({ expired })).catch(() => "")) || "";
      if (call <= this.#resetAfter) return "";
      if (token === this.#refusedToken) token = "";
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
      if (!wasPersonal || !this.#rows.length) return;
      this.#show(NOTHING);
      if (this.#input?.matches(":focus")) this.#schedule(0);
    }

    #watchToken() {
      clearTimeout(this.#tokenCheck);
      if (!this.#lastToken || !this.#rows.length) return;
      this.#tokenCheck = setTimeout(() => this.#token().then(() => this.#watchToken()), TOKEN_CHECK_MS);
    }

    /** If the token is refused, the page is asked for another. With none, the request goes as anyone's would. */
    async #fetch(url, options, token, isRetry) {
      const response = await fetch(url, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
      if (response.status !== 401 || !token) return [response, token];
      this.#refusedToken = token;
      return this.#fetch(url, options, await this.#token(!isRetry).then((next) => (isRetry ? "" : next)), true);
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
      const typed = this.#input.value;
      this.#timer = setTimeout(() => this.#close(), TIMEOUT_MS);
      const reply = await this.#ask(typed, signal).catch(() => null);
      if (signal.aborted) return;
      clearTimeout(this.#timer);
      const active = this.#rows[this.#active];
      const same = (one) => one.text === active.text;
      // The row that the user has arrowed to stays, even if this reply came too late to hold it.
      const kept = active && reply && !reply.suggestions.some(same) && active.match !== "correction" ? [active] : [];
      this.#show(reply ? { ...reply, suggestions: [...kept, ...reply.suggestions] } : NOTHING);
      if (active) this.#select(this.#rows.findIndex(same));
      if (reply && !reply.degraded && !reply.suggestions.length) {
        this.#timer = setTimeout(() => this.#report("empty", typed), STALE_MS); // unless they type on
      }
    }

    async #ask(q, signal) {
      if (this.source) return this.source(q);
      const parameters = new URLSearchParams({ q, ...this.#given("size", "language", "region", "kind", "repo") });
      for (const filter of this.getAttribute("filter")?.split("|") ?? []) if (filter.trim()) parameters.append("filter", filter);
      if (this.#inExperiment) parameters.set("bucket", bucket);
      const url = this.#url(`suggest?${parameters}`);
      const given = await this.#token();
      const cache = this.#cache;
      const started = performance.now();
      if (cache.get(url)?.expires > Date.now()) return cache.get(url).reply;
      const [response, token] = await this.#fetch(url, { signal }, given);
      const reply = await response.json();
      if (!response.ok || (token && token !== this.#lastToken)) return null;
      if (!this.#inExperiment && response.headers?.has("Foretype-Experiment")) {
        this.#inExperiment = true;
        return this.#ask(q, signal);
      }
      cache.delete(url);
      if (!reply.degraded) cache.set(url, { reply, expires: Date.now() + (token ? PERSONAL_CACHE_MS : CACHE_MS) });
      if (cache.size > CACHE_SIZE) cache.delete(cache.keys().next().value);
      this.#tell("reply", { reply, milliseconds: performance.now() - started });
      return reply;
    }

    #show(reply) {
      const { suggestions, correction } = (this.#reply = reply);
      const open = suggestions.length > 0;
      clearTimeout(this.#staleTimer);
      this.#staleTimer = null;
      this.#version = reply.version ?? this.#version;
      this.#rows = open && correction ? [{ text: correction, match: "correction" }, ...suggestions] : suggestions;
      this.#list.replaceChildren(...this.#rows.map((one, place) => this.#option(one, place)));
      if (this.#popup.isConnected) this.#popup.togglePopover(open);
      this.#input?.setAttribute("aria-expanded", open);
      const hint = correction ? `${this.#label("correction")} ${correction}` : "";
      this.#live.textContent = open ? `${this.#label("count")} ${suggestions.length}. ${hint}` : "";
      this.#place();
      this.#watchToken();
      this.#select(-1);
    }

    /** The list is in the top layer. It goes below the input, or above if it fits better there. */
    #place() {
      if (!this.#rows.length) return;
      const { left, top, bottom, width } = this.#input.getBoundingClientRect();
      const { offsetLeft: x, offsetTop: y, width: wide, height: high } = visualViewport;
      this.#popup.style.visibility = bottom < y || top > y + high ? "hidden" : "";
      const [above, below] = [top - y - 2 * EDGE, y + high - bottom - 2 * EDGE];
      const own = Math.min(Math.max(width, 256), wide - 2 * EDGE);
      const set = (name, value) => this.#popup.style.setProperty(`--ft-${name}`, value);
      set("width", `${own}px`);
      const isAbove = above > below && this.#popup.scrollHeight > below;
      set("height", `${isAbove ? above : below}px`);
      const start = Math.max(x + EDGE, Math.min(left, x + wide - own - EDGE));
      set("inset", `${isAbove ? top - EDGE - this.#popup.offsetHeight : bottom + EDGE}px auto auto ${start}px`);
    }

    #option(row, place) {
      const option = make("div", { class: "ft-option", id: `${this.#list.id}-${place}`, role: "option", "data-match": row.match });
      const remove = make("span", { class: "ft-remove", "aria-hidden": true, title: this.#label("remove") }, "×");
      if (row.match === "correction") {
        option.append(make("span", { class: "ft-correction" }, `${this.#label("correction")} `, make("b", { dir: "auto" }, row.text)));
      } else option.append(...this.#content(row));
      if (row.match === "history") {
        option.append(remove);
        option.setAttribute("aria-description", remove.title);
      }
      // The second click of a double one would hit the row that has moved up.
      option.onclick = ({ target, timeStamp }) => {
        if (timeStamp < this.#deafUntil) return;
        if (target !== remove) return this.#pick(row);
        this.#deafUntil = timeStamp + DOUBLE_CLICK_MS;
        this.#forget(row);
      };
      return option;
    }

    #content(row) {
      const { match, text, data, failed } = row;
      try {
        const own = this.render?.(row, highlighted(row));
        if (own) return [own];
      } catch (error) {
        reportError(error);
      }
      const label = failed ? "failed" : (match === "trending" || match === "history") && match;
      const place = data?.path && [data.repository, data.path !== text && data.path].filter(Boolean).join("/");
      const note = [label && this.#label(label), data?.kind !== "operator" && data?.kind, place].filter(Boolean).join(" · ");
      const image = typeof data?.image === "string" && { class: "ft-image", alt: "", referrerpolicy: "no-referrer", src: data.image };
      return [image && make("img", image), highlighted(row), note && make("bdi", { class: "ft-note" }, note)].filter(Boolean);
    }

    #close() {
      this.#cancel();
      this.#show(NOTHING);
    }

    #select(place) {
      const options = [...this.#list.children];
      this.#active = place;
      options.forEach((option, other) => option.setAttribute("aria-selected", other === place));
      if (place < 0) return this.#input?.removeAttribute("aria-activedescendant");
      this.#input.setAttribute("aria-activedescendant", options[place].id);
      options[place].scrollIntoView({ block: "nearest" });
    }

    #key(event) {
      // Safari ends a composition before its last key event, which then has the code 229.
      if (event.isComposing || event.keyCode === 229) return;
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const [active, stops] = [this.#rows[this.#active], this.#rows.length + 1];
      if (step && stops === 1) this.#schedule(0);
      else if (step) this.#select(((this.#active + 1 + step + stops) % stops) - 1);
      else if (event.key === "Enter" && active) this.#pick(active);
      else if (event.key === "Enter") return this.#input.form || this.#searched();
      else if (event.key === "Delete" && event.shiftKey && active?.match === "history") this.#forget(active);
      else if (event.key === "Escape" && stops > 1) this.#close();
      else if (event.key === "Escape") return this.#cancel();
      else return /^(ArrowLeft|ArrowRight|Home|End)$/.test(event.key) && this.#select(-1);
      event.preventDefault();
    }

    #pick(row) {
      const input = this.#input;
      const picked = { typed: input.value, position: this.#reply.suggestions.indexOf(row) + 1 || 1 };
      // `from:`, `repo:shop` and `in:#general` are only the start of a search.
      const goesOn = /^(operator|channel|person)$/.test(row.data?.kind);
      const qualifiers = (!goesOn && row.data?.repository && input.value.match(QUALIFIERS)) || [];
      const text = [...qualifiers, goesOn && !/[:/]$/.test(row.text) ? `${row.text} ` : row.text].join(" ");
      // Through the prototype's setter, so that React and its kind notice the change.
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
      input.dispatchEvent(new Event("input", { bubbles: true }));
      if (goesOn) return row.data.kind === "operator" || this.#tell("pick", row) || this.#close();
      this.#close();
      this.#report("click", text, (this.#picked = picked));
      // As for Enter, the form's first button submits it.
      const button = [...(input.form?.elements ?? [])].find((one) => one.type === "submit");
      if (this.#tell("pick", row) && input.form) input.form.requestSubmit(button);
      else this.#searched(text); // The page went to its URL instead, which is a search too.
    }

    #searched(query = this.#input.value) {
      if (this.#reply.query === query && !this.#rows.length && !this.#reply.degraded) this.#report("empty", query);
      this.#report("search", query, this.#picked);
      this.#picked = null;
      this.#cache.clear();
      this.#close();
    }

    async #forget(row) {
      this.#cancel();
      const isDone = await this.#send("DELETE", `history?${new URLSearchParams({ q: row.text })}`);
      const rows = this.#reply.suggestions;
      this.#cache.clear();
      if (!rows.includes(row)) return;
      row.failed = !isDone;
      this.#show({ ...this.#reply, suggestions: rows.filter((one) => one !== row || !isDone) });
      if (!isDone) this.#live.textContent = `${row.text}: ${this.#label("failed")}`;
    }

    #report(type, query, more) {
      if (!query.trim() || this.hasAttribute("no-events")) return;
      if (type === "empty" && this.#lastEmpty === (this.#lastEmpty = query)) return;
      const event = { type, query, ...more, version: this.#version, bucket, ...this.#given("language", "region") };
      // A pick and the search that it submits go together, so that the service sees which came first.
      if (this.#events.push(event) > 1) return;
      queueMicrotask(() => {
        const events = this.#events.splice(0);
        this.#send("POST", "events", JSON.stringify(events.length > 1 ? events : events[0]));
      });
    }

    /** Whether the service accepted it. */
    async #send(method, path, body) {
      // If the page leaves before the token comes, an event goes without one.
      const sent = new AbortController();
      const leaving = new Promise((resolve) => addEventListener("pagehide", () => resolve(""), { signal: sent.signal }));
      const token = await Promise.race([this.#token(), leaving]);
      sent.abort();
      const options = { method, body, keepalive: true, signal: AbortSignal.timeout(5 * TIMEOUT_MS) };
      return this.#fetch(this.#url(path), options, token).then(([response]) => response.ok, () => false);
    }

    #tell(name, detail) {
      return this.dispatchEvent(new CustomEvent(`foretype-${name}`, { detail, bubbles: true, cancelable: true }));
    }
  }

  customElements.define("foretype-box", ForetypeBox);
})();
