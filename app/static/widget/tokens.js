const RECHECK_MS = 250;
const TOKEN_CHECK_MS = 1000; // How long an open list can outlast its user's sign-out.

/** The signed-in user's token, which the page's callback gives. */
class Tokens {
  last = ""; // The one that the cache and the open list belong to. It is never sent again unasked.
  refused = "";
  #callback; #onChange;
  #calls = 0; // Calls of the callback are numbered.
  #answered = 0;
  #resetAfter = 0;
  #quietUntil = 0;

  constructor(callback, onChange) {
    this.#callback = callback;
    this.#onChange = onChange;
  }

  /** The present user's token. A callback that fails, or that `reset` has overtaken, gives none. */
  async get(expired = false) {
    const call = ++this.#calls;
    let token = (await Promise.resolve().then(() => this.#callback({ expired })).catch(() => "")) || "";
    this.#quietUntil = performance.now() + RECHECK_MS;
    if (call <= this.#resetAfter) return "";
    if (token === this.refused) token = "";
    // A slow answer must not undo a later one.
    if (call > this.#answered) this.#use(token);
    this.#answered = Math.max(this.#answered, call);
    return token;
  }

  /** Whether the user is still the same. If the callback is slow to say, they are taken to have left. */
  async check() {
    const slow = setTimeout(() => this.#use(""), TOKEN_CHECK_MS);
    await this.get();
    clearTimeout(slow);
  }

  /** Frameworks set the callback anew at each render, which the callback itself may have caused. */
  recheck() {
    if (this.last && this.#answered === this.#calls && performance.now() > this.#quietUntil) this.check();
  }

  reset() {
    this.#resetAfter = this.#calls;
    this.last = "";
  }

  #use(token) {
    const before = this.last;
    this.last = token;
    if (token !== before) this.#onChange(before);
  }
}
