const DEBOUNCE_MS = 50;
const STALE_MS = 1000; // How long a list may outlast its text.
const TIMEOUT_MS = 2000;
const TOKEN_CHECK_MS = 1000; // How long an open list can outlast its user's sign-out.
const INPUT = "input:is(:not([type]), [type=search], [type=text]):not([hidden])";
const QUALIFIERS = /\b(repo|lang|kind|file|path):[^\s:]+(?= )/g;
const NOTHING = { suggestions: [] };

/** <foretype-box> adds suggestions to the <input> inside it. Whatever fails, that stays a plain input. */
class ForetypeBox extends HTMLElement {
  #input; #timer; #staleTimer; #request; #connection; #listeners; #callback; #tokenCheck;
  #tokens = new Tokens((options) => this.#callback?.(options), (before) => this.#userChanged(Boolean(before)));
  #service = new Service(this, this.#tokens, (detail) => this.#tell("reply", detail));
  #popup = new Popup(this, (row) => this.#pick(row), (row) => this.#forget(row));
  #watcher = new MutationObserver(() => this.#enhance());
  #reply = NOTHING; // the one that is shown
  #picked; // what the search of a pick will report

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
    this.#tokens.recheck();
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
    on(this.#popup.element, "mousedown", (event) => event.preventDefault()); // Keep the focus.
    on(root, "submit", (event) => event.target === this.#input?.form && this.#searched());
    for (const target of [window, visualViewport]) for (const type of ["scroll", "resize"]) on(target, type, () => this.#popup.place());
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
    const [now, before] = [this.#input.value, this.#reply.query ?? ""];
    this.#picked = null;
    // The old list bridges the wait only while the text grows or shrinks at its end, and never for long.
    if (!now.startsWith(before) && !before.startsWith(now)) this.#show(NOTHING);
    this.#staleTimer ??= setTimeout(() => (this.#popup.activeRow ? (this.#staleTimer = null) : this.#show(NOTHING)), STALE_MS);
    this.#schedule(DEBOUNCE_MS);
  }

  #userChanged(wasSignedIn) {
    this.#service.cache.clear();
    if (!wasSignedIn || !this.#popup.rows.length) return;
    this.#show(NOTHING);
    if (this.#input?.matches(":focus")) this.#schedule(0);
  }

  #watchToken() {
    clearTimeout(this.#tokenCheck);
    if (!this.#tokens.last || !this.#popup.rows.length) return;
    this.#tokenCheck = setTimeout(() => this.#tokens.get().then(() => this.#watchToken()), TOKEN_CHECK_MS);
  }

  #cancel() {
    clearTimeout(this.#timer);
    this.#request?.abort();
  }

  #schedule(delay) {
    this.#cancel();
    this.#popup.select(-1);
    if ([...this.#input.value].length < Number(this.getAttribute("min-length"))) return this.#close();
    this.#timer = setTimeout(() => this.#update(), delay);
  }

  async #update() {
    const { signal } = (this.#request = new AbortController());
    const typed = this.#input.value;
    this.#timer = setTimeout(() => this.#close(), TIMEOUT_MS);
    const reply = await this.#service.ask(typed, signal).catch(() => null);
    if (signal.aborted) return;
    clearTimeout(this.#timer);
    const active = this.#popup.activeRow;
    const same = (one) => one.text === active.text;
    // The row that the user has arrowed to stays, even if this reply came too late to hold it.
    const kept = active && reply && !reply.suggestions.some(same) && active.match !== "correction" ? [active] : [];
    this.#show(reply ? { ...reply, suggestions: [...kept, ...reply.suggestions] } : NOTHING);
    if (active) this.#popup.select(this.#popup.rows.findIndex(same));
    if (reply && !reply.degraded && !reply.suggestions.length) {
      this.#timer = setTimeout(() => this.#service.report("empty", typed), STALE_MS); // unless they type on
    }
  }

  #show(reply) {
    this.#reply = reply;
    clearTimeout(this.#staleTimer);
    this.#staleTimer = null;
    this.#service.version = reply.version ?? this.#service.version;
    this.#popup.show(reply);
    this.#watchToken();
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
    if (step && !isOpen) this.#schedule(0);
    else if (step) this.#popup.move(step);
    else if (event.key === "Enter" && active) this.#pick(active);
    else if (event.key === "Enter") return this.#input.form || this.#searched();
    else if (event.key === "Delete" && event.shiftKey && active?.match === "history") this.#forget(active);
    else if (event.key === "Escape" && isOpen) this.#close();
    else if (event.key === "Escape") return this.#cancel();
    else return /^(ArrowLeft|ArrowRight|Home|End)$/.test(event.key) && this.#popup.select(-1);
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
    this.#service.report("click", text, (this.#picked = picked));
    // As for Enter, the form's first button submits it.
    const button = [...(input.form?.elements ?? [])].find((one) => one.type === "submit");
    if (this.#tell("pick", row) && input.form) input.form.requestSubmit(button);
    else this.#searched(text); // The page went to its URL instead, which is a search too.
  }

  #searched(query = this.#input.value) {
    if (this.#reply.query === query && !this.#popup.rows.length && !this.#reply.degraded) this.#service.report("empty", query);
    this.#service.report("search", query, this.#picked);
    this.#picked = null;
    this.#service.cache.clear();
    this.#close();
  }

  async #forget(row) {
    this.#cancel();
    const isDone = await this.#service.send("DELETE", `history?${new URLSearchParams({ q: row.text })}`);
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
