const CACHE_MS = 30000; // Part of how long a blocked suggestion can still be seen.
const PERSONAL_CACHE_MS = 2000; // A history changes from one moment to the next.
const CACHE_SIZE = 200;
const SEND_TIMEOUT_MS = 10000;
const script = document.currentScript ?? document.querySelector('script[src$="widget.js"]');
const home = new URL(".", script?.src || location.href).href;

// A visitor stays in one bucket, so that an experiment always shows them the same version.
let bucket = Math.floor(Math.random() * 100);
try {
  if (/^\d\d?$/.test(localStorage["foretype-bucket"])) bucket = Number(localStorage["foretype-bucket"]);
  localStorage["foretype-bucket"] = bucket;
} catch {}

/** One box's requests: for suggestions, which it caches briefly, and to report events. */
class Service {
  cache = new Map();
  version; // of the last list that was shown
  #box; #tokens; #onReply; #lastEmpty;
  #events = [];
  #inExperiment = false; // Otherwise the bucket is not sent, so that all visitors share cached replies.

  constructor(box, tokens, onReply) {
    this.#box = box;
    this.#tokens = tokens;
    this.#onReply = onReply;
  }

  /** The one that events go to. */
  get collection() {
    return this.#box.getAttribute("collection") ?? sectionsOf(this.#box)[0]?.[0].split(":")[0] ?? "default";
  }

  async ask(q, signal) {
    if (this.#box.source) return this.#box.source(q);
    const sections = sectionsOf(this.#box);
    const parameters = new URLSearchParams({ q, ...this.#given("language", "region", "kind", "repo") });
    const narrow = (filters) => filters?.split("|").forEach((filter) => filter.trim() && parameters.append("filter", filter));
    if (this.#box.getAttribute("size")) parameters.set("list_size", this.#box.getAttribute("size")); // A facet may be named `size`.
    narrow(this.#box.getAttribute("filter"));
    for (const [name, filters] of sections) {
      parameters.append("section", name);
      narrow(filters);
    }
    if (this.#inExperiment) parameters.set("bucket", bucket);
    const url = this.url(`suggest?${parameters}`, sections.length ? "" : this.collection);
    const given = await this.#tokens.get();
    const cache = this.cache;
    const started = performance.now();
    if (cache.get(url)?.expires > Date.now()) return cache.get(url).reply;
    const [response, token] = await this.#fetch(url, { signal }, given);
    const body = await response.json();
    if (!response.ok || (token && token !== this.#tokens.last)) return null;
    const reply = body.sections ? flattened(this.#box, body) : body;
    if (!this.#inExperiment && response.headers?.has("Foretype-Experiment")) {
      this.#inExperiment = true;
      return this.ask(q, signal);
    }
    cache.delete(url);
    if (!reply.degraded) cache.set(url, { reply, expires: Date.now() + (token ? PERSONAL_CACHE_MS : CACHE_MS) });
    if (cache.size > CACHE_SIZE) cache.delete(cache.keys().next().value);
    this.#onReply({ reply, milliseconds: performance.now() - started });
    return reply;
  }

  report(type, query, { collection = this.collection, version = this.version, ...more } = {}) {
    if (!query.trim() || this.#box.hasAttribute("no-events")) return;
    if (type === "empty" && this.#lastEmpty === (this.#lastEmpty = query)) return;
    const event = { type, query, ...more, version, bucket, ...this.#given("language", "region") };
    // A pick and the search that it submits go together, so that the service sees which came first.
    if (this.#events.push(event) > 1) return;
    queueMicrotask(() => {
      const events = this.#events.splice(0);
      this.send("POST", this.url("events", collection), JSON.stringify(events.length > 1 ? events : events[0]));
    });
  }

  /** Whether the service accepted it. */
  async send(method, url, body) {
    // If the page leaves before the token comes, an event goes without one.
    const sent = new AbortController();
    const leaving = new Promise((resolve) => addEventListener("pagehide", () => resolve(""), { signal: sent.signal }));
    const token = await Promise.race([this.#tokens.get(), leaving]);
    sent.abort();
    const options = { method, body, keepalive: true, signal: AbortSignal.timeout(SEND_TIMEOUT_MS) };
    return this.#fetch(url, options, token).then(([response]) => response.ok, () => false);
  }

  url(path, collection = this.collection) {
    const base = (this.#box.getAttribute("url") ?? home).replace(/\/?$/, "/");
    return base + ["v1", encodeURIComponent(collection), path].filter(Boolean).join("/");
  }

  #given(...names) {
    return Object.fromEntries(names.map((name) => [name, this.#box.getAttribute(name)]).filter((pair) => pair[1]));
  }

  /** If the token is refused, the page is asked for another. With none, the request goes as anyone's would. */
  async #fetch(url, options, token, isRetry) {
    const response = await fetch(url, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
    if (response.status !== 401 || !token) return [response, token];
    this.#tokens.refused = token;
    return this.#fetch(url, options, await this.#tokens.get(!isRetry).then((next) => (isRetry ? "" : next)), true);
  }
}
