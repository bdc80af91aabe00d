const DEBOUNCE_MS = 50;
const STALE_MS = 1000; // How long a list may outlast its text.
const TIMEOUT_MS = 2000;
const INPUT = "input:is(:not([type]), [type=search], [type=text]):not([hidden])";
const QUALIFIERS = /\b(repo|lang|kind|file|path):[^\s:]+(?= )/g;
const MARKED = /(^|[\s:])[@#]/; // a person or a channel of a chat
const NOTHING = { suggestions: [] };

/** <foretype-box> adds suggestions to the <input> inside it. Whatever fails, that stays a plain input. */
class ForetypeBox extends HTMLElement {
  #input; #timer; #staleTimer; #deadline; #frame; #connection; #listeners; #callback; #tokenCheck;
  #requests = []; // those under way, the oldest first
  #text = ""; // the input's, when it last told of a change
  #step = 0; // of an arrow key that waits for rows to move to
  #tokens = new Tokens((options) => this.#callback?.(options), (before) => this.#userChanged(Boolean(before)));
  #service = new Service(this, this.#tokens, (detail) => this.#tell("reply", detail));
  #popup = new Popup(this, (row) => this.#pick(row), (row) => this.#forget(row));
  #recent = new Recent(() => `foretype-recent:${this.#service.collection}`);
  #watcher = new MutationObserver(() => this.#enhance());
  #reply = NOTHING; // the one that is shown
  #hasPickedAPage = false; // which is no search to repeat, and may be gone by the next visit
  #picked; // what the search of a pick will report

  static observedAttributes = ["filter", "collection", "sections", "kind", "repo", "language", "region", "size"];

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
    if (callback) this.#tokens.recheck();
    else this.#tokens.check();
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
    onInput("click", () => this.#popup.rows.length || this.#schedule(0));
    onInput("focusout", () => this.#close());
    on(this.#popup.element, "mousedown", (event) => event.preventDefault()); // Keep the focus.
    on(root, "submit", (event) => event.target === this.#input?.form && this.#searched());
    on(root, "reset", (event) => event.target === this.#input?.form && this.#close());
    on(window, "keydown", (event) => this.#escape(event));
    this.#watcher.observe(this, { childList: true, subtree: true });
    this.#enhance();
    if (this.hasAttribute("prefetch")) this.#service.ask("").catch(() => {});
  }

  disconnectedCallback() {
    this.#listeners.abort();
    this.#watcher.disconnect();
    this.#connection?.remove();
    this.#close();
  }

  /** Forget the user and every cached reply, and close the list. */
  reset() {
    this.#tokens.reset();
    this.#service.cache.clear();
    this.#close();
  }

  #enhance() {
    const input = this.querySelector(INPUT);
    if (input && !this.contains(this.#popup.element)) this.append(this.#popup.element, this.#popup.status);
    if (input === this.#input) return input;
    this.#input = this.#popup.input = input;
    const aria = { role: "combobox", "aria-autocomplete": "list", "aria-controls": this.#popup.list.id, autocomplete: "off" };
    for (const name in aria) input?.setAttribute(name, aria[name]);
    // A label around the box would add the list's text to the input's name.
    if (input) input.ariaLabel ??= this.closest("label")?.textContent;
    this.#popup.list.ariaLabel = labelOf(this, "list");
    this.#close();
    if (input?.matches(":focus")) this.#focused(); // The script may have come after the user.
    return input;
  }

  #focused() {
    this.#connection?.remove();
    this.#connection = make("link", { rel: "preconnect", href: this.#service.url(""), crossorigin: "" });
    document.head.append(this.#connection);
    this.#schedule(0);
  }

  #typed() {
    const before = this.#reply.query;
    [this.#picked, this.#hasPickedAPage] = [undefined, false];
    this.#step = 0;
    // The old list bridges the wait only while the text grows or shrinks at its end, and never for long.
    if (!before || !this.#leadsTo(before)) this.#show(NOTHING);
    this.#expire();
    this.#schedule(DEBOUNCE_MS);
  }

  #leadsTo(earlier) {
    return this.#input.value.startsWith(earlier) || (this.#input.value !== "" && earlier.startsWith(this.#input.value));
  }

  #expire() {
    this.#staleTimer ??= setTimeout(() => (this.#popup.activeRow ? (this.#staleTimer = null) : this.#show(NOTHING)), STALE_MS);
  }

  /** No event tells when the input moves, or when a script changes its text. */
  #follow() {
    cancelAnimationFrame(this.#frame);
    if (!this.#popup.rows.length) return;
    this.#frame = requestAnimationFrame(() => {
      if (this.#input.value !== this.#text) return this.#close();
      this.#popup.place();
      this.#follow();
    });
  }

  #userChanged(wasSignedIn) {
    this.#service.cache.clear();
    if (!wasSignedIn || !this.#popup.rows.length) return;
    this.#close();
    if (this.#input?.matches(":focus")) this.#schedule(0);
  }

  #watchToken() {
    clearTimeout(this.#tokenCheck);
    if (!this.#tokens.last || !this.#popup.rows.length) return;
    this.#tokenCheck = setTimeout(() => this.#tokens.check().then(() => this.#watchToken()), TOKEN_CHECK_MS);
  }

  #cancel() {
    clearTimeout(this.#timer);
    clearTimeout(this.#deadline);
    this.#deadline = null;
    this.#step = 0;
    for (const request of this.#requests.splice(0)) request.abort();
  }

  /** Requests that are under way go on, or else steady typing would never see a slow reply. */
  #schedule(delay) {
    clearTimeout(this.#timer);
    this.#text = this.#input.value;
    this.#popup.select(-1);
    if ([...this.#text].length < Number(this.getAttribute("min-length"))) return this.#close();
    this.#timer = setTimeout(() => this.#update(), delay);
  }

  async #update() {
    const [request, typed] = [new AbortController(), this.#text];
    this.#requests.push(request);
    this.#deadline ??= setTimeout(() => this.#close(), TIMEOUT_MS);
    let reply = await this.#service.ask(typed, request.signal).catch(() => null);
    if (request.signal.aborted) return;
    for (const older of this.#requests.splice(0, this.#requests.indexOf(request) + 1)) if (older !== request) older.abort();
    clearTimeout(this.#deadline);
    this.#deadline = this.#requests.length ? setTimeout(() => this.#close(), TIMEOUT_MS) : null;
    const isCurrent = typed === this.#input.value;
    if (!isCurrent && !(typed && this.#leadsTo(typed))) return;
    if (isCurrent && reply && !reply.degraded && !reply.suggestions.length) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#service.report("empty", typed), STALE_MS); // unless they type on
    }
    if (reply && this.#keepsRecent) reply = this.#recent.addedTo(reply, typed);
    const active = this.#popup.activeRow;
    // The row that the user has arrowed to stays, even if this reply came too late to hold it.
    const isLost = active && reply && active.match !== "correction" && !reply.suggestions.some((one) => isSame(one, active));
    this.#show(reply ? { ...reply, query: typed, suggestions: [...(isLost ? [active] : []), ...reply.suggestions] } : NOTHING);
    if (active) this.#popup.select(this.#popup.rows.findIndex((one) => isSame(one, active)));
    if (!isCurrent) this.#expire();
    else if (this.#step) this.#move(this.#step);
  }

  get #keepsRecent() {
    return !this.#tokens.last && !this.source && !["no-recent", "kind", "filter"].some((name) => this.hasAttribute(name));
  }

  /** In a list for an earlier text, only the rows that still fit can be reached. With none, the key waits. */
  #move(step) {
    const typed = this.#input.value;
    const isCurrent = this.#reply.query === typed;
    this.#step = isCurrent || this.#popup.rows.some((row) => fits(row, typed)) ? 0 : step;
    this.#popup.move(step, (row) => isCurrent || fits(row, typed));
  }

  #show(reply) {
    this.#reply = reply;
    clearTimeout(this.#staleTimer);
    this.#staleTimer = null;
    this.#service.version = reply.version ?? this.#service.version;
    this.#popup.show(reply);
    this.#watchToken();
    this.#follow();
  }

  #close() {
    this.#cancel();
    this.#show(NOTHING);
  }

  #key(event) {
    // Safari ends a composition before its last key event, which then has the code 229.
    if (event.isComposing || event.keyCode === 229) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const [active, isOpen] = [this.#popup.activeRow, this.#popup.rows.length > 0];
    const isWaiting = this.#requests.length > 0 || this.#staleTimer;
    if (step && !isOpen && !isWaiting) this.#schedule(0);
    else if (step) this.#move(step);
    else if (event.key === "Enter" && active) this.#pick(active);
    else if (event.key === "Enter") return this.#input.form || this.#searched();
    else if (event.key === "Delete" && event.shiftKey && active?.match === "history") this.#forget(active);
    else if (event.key === "Escape") return this.#close();
    else return /^(ArrowLeft|ArrowRight|Home|End)$/.test(event.key) && this.#popup.select(-1);
    event.preventDefault();
  }

  /** It hears the key before anything else on the page, so that a modal around the box stays open. */
  #escape(event) {
    if (event.key !== "Escape" || event.isComposing || !this.#popup.rows.length || !this.#input.matches(":focus")) return;
    this.#close();
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  #pick(row) {
    const input = this.#input;
    const picked = { typed: input.value, position: this.#reply.suggestions.indexOf(row) + 1 || 1, entry: row.entry, collection: row.collection, version: row.version };
    // `from:`, `repo:shop` and `in:#general` are only the start of a search.
    const goesOn = row.data?.kind === "operator" || (/^(channel|person)$/.test(row.data?.kind) && MARKED.test(row.text));
    const qualifiers = (!goesOn && row.data?.repository && input.value.match(QUALIFIERS)) || [];
    const text = [...qualifiers, goesOn && !/[:/]$/.test(row.text) ? `${row.text} ` : row.text].join(" ");
    // Through the prototype's setter, so that React and its kind notice the change.
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(input, text);
    input.dispatchEvent(new Event("input", { bubbles: true }));
    if (goesOn) return row.data.kind === "operator" || this.#tell("pick", row) || this.#close();
    this.#close();
    this.#service.report("click", text, (this.#picked = picked));
    this.#hasPickedAPage = Boolean(row.entry || row.data?.url);
    if (row.within && input.form) this.#narrow(input.form, row.within);
    // As for Enter, the form's first button submits it.
    const button = [...(input.form?.elements ?? [])].find((one) => one.type === "submit");
    if (this.#tell("pick", row) && input.form) input.form.requestSubmit(button);
    else this.#searched(text); // The page went to its URL instead, which is a search too.
  }

  /** Only for the submission that the pick causes, and in place of the form's own field of that name. */
  #narrow(form, { facet, value }) {
    const once = new AbortController();
    form.addEventListener("formdata", ({ formData }) => formData.set(facet, value), { signal: once.signal });
    setTimeout(() => once.abort());
  }

  #searched(query = this.#input.value) {
    if (this.#reply.query === query && !this.#popup.rows.length && !this.#reply.degraded) this.#service.report("empty", query);
    this.#service.report("search", query, this.#picked);
    if (this.#keepsRecent && !this.#hasPickedAPage) this.#recent.remember(query);
    this.#picked = undefined;
    this.#service.cache.clear();
    this.#close();
  }

  async #forget(row) {
    this.#cancel();
    if (row.isLocal) this.#recent.forget(row.text);
    const url = this.#service.url(`history?${new URLSearchParams({ q: row.text })}`, row.collection);
    const isDone = row.isLocal || (await this.#service.send("DELETE", url));
    const rows = this.#reply.suggestions;
    this.#service.cache.clear();
    if (!rows.includes(row)) return;
    row.failed = !isDone;
    this.#show({ ...this.#reply, suggestions: rows.filter((one) => one !== row || !isDone) });
    if (!isDone) this.#popup.status.textContent = `${row.text}: ${labelOf(this, "failed")}`;
  }

  #tell(name, detail) {
    return this.dispatchEvent(new CustomEvent(`foretype-${name}`, { detail, bubbles: true, cancelable: true }));
  }
}

if (!customElements.get("foretype-box")) customElements.define("foretype-box", ForetypeBox);
