/** The signed-in user's token, which the page's callback gives. */
class Tokens {
  last = ""; // The one that the cache and the open list belong to. It is never sent again unasked.
  refused = "";
  #callback; #onChange;
  #calls = 0; // Calls of the callback are numbered.
  #answered = 0;
  #resetAfter = 0;

  constructor(callback, onChange) {
    this.#callback = callback;
    this.#onChange = onChange;
  }

  /** The present user's token. A callback that fails, or that `reset` has overtaken, gives none. */
  async get(expired = false) {
    const call = ++this.#calls;
    let token = (await Promise.resolve().then(() => this.#callback({ expired })).catch(() => "")) || "";
    if (call <= this.#resetAfter) return "";
    if (token === this.refused) token = "";
    // A slow answer must not undo a later one.
    if (call > this.#answered) this.#use(token);
    this.#answered = Math.max(this.#answered, call);
    return token;
  }

  /** Frameworks set the callback anew at each render, so the list stays if the same token comes at once. */
  recheck() {
    if (!this.last) return;
    const slow = setTimeout(() => this.#use(""));
    this.get().then(() => clearTimeout(slow));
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
