// The shell: the chosen collection and view, the admin token, and calls to the API.
import { health, trends } from "./activity.js";
import { insights } from "./insights.js";
import { card, el, field, form } from "./parts.js";
import { playground } from "./playground.js";
import { rules } from "./rules.js";
import { versions } from "./versions.js";

const VIEWS = { playground, insights, versions, rules, trends, health };
const [picker, signOut, notice, stage] = ["collection", "sign-out", "notice", "view"].map((id) =>
  document.getElementById(id),
);
let renders = 0;

function addressOf(collection) {
  const parameters = new URLSearchParams(location.search);
  parameters.set("collection", collection);
  return `?${parameters}${location.hash}`;
}

function say(message, failed) {
  notice.textContent = message;
  notice.className = failed ? "failed" : "";
}

async function call(path, body) {
  const token = sessionStorage.adminToken;
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const options = { headers, signal: AbortSignal.timeout(90000), ...(body && { method: "POST", body: JSON.stringify(body) }) };
  const silent = () => Promise.reject(new Error("The service did not answer."));
  const response = await fetch(path, options).catch(silent);
  const reply = response.status === 204 ? { needsBuild: response.headers.has("Foretype-Needs-Build") } : await response.json().catch(silent);
  if (response.status === 401) sessionStorage.removeItem("adminToken");
  if (!response.ok) throw Object.assign(new Error(response.status === 401 ? "That is not the admin token." : reply.detail), reply);
  return reply;
}

function signIn(why = "This view is for operators.") {
  const submit = ({ token }) => {
    sessionStorage.adminToken = token.trim();
    say("");
    render();
  };
  const token = field("token", "Admin token", { type: "password", required: "", pattern: "[ -~]+" });
  const about = [`${why} `, el("code", null, "foretype token --admin"), " prints the token."];
  return card("Sign in", about, form(submit, token, el("button", { class: "primary" }, "Sign in")));
}

async function content(name, turn) {
  // From outside the private network, even the list of collections needs the admin token.
  const isOperator = Boolean(sessionStorage.adminToken);
  const names = (await (isOperator ? call("admin/collections") : call("v1/collections").catch(() => null)))?.collections;
  if (!names || turn !== renders) return signIn();
  // The address names the collection, so that it survives a reload and a sign-in.
  const collection = new URLSearchParams(location.search).get("collection") ?? ["default", ...names].find((one) => names.includes(one));
  if (collection && !location.search.includes("collection=")) history.replaceState(null, "", addressOf(collection));
  const listed = !collection || names.includes(collection) ? names : [collection, ...names];
  picker.replaceChildren(...listed.map((one) => new Option(one, one, false, one === collection)));
  picker.hidden = !collection;
  if (!isOperator && name !== "playground") return signIn();
  if (!isOperator && !names.includes(collection)) return signIn(collection ? `${collection} is not open to all.` : "No collection is open to all.");
  if (!collection) return card("Nothing to show yet", "Build a collection with foretype index.");
  const get = (path = "") => call(`admin/collections/${collection}${path}`);
  const fail = (error) => say(error.message, true);
  const change = async (path, body, done) => {
    stage.inert = true; // until the view shows what the change has made of it
    try {
      const { needsBuild } = await call(`admin/collections/${collection}/${path}`, body);
      await render();
      say(needsBuild ? `${done} Its entries return with the next build.` : done);
    } catch (error) {
      // A move that would show private rows to more people is refused until the operator agrees.
      if (error.can_force && confirm(`${error.message} Go ahead?`)) return change(path, { ...body, force: true }, done);
      if (/^(promote|rollback|experiment\/stop)$/.test(path)) await render();
      stage.inert = false;
      fail(error);
    }
  };
  const post = (path, body) => call(`admin/collections/${collection}/${path}`, body);
  return VIEWS[name]({ collection, isOperator, call, get, post, change, fail, render, signIn });
}

async function render() {
  const turn = ++renders;
  const name = Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "playground";
  const signedIn = Boolean(sessionStorage.adminToken);
  const parts = await content(name, turn).catch((error) => {
    say(error.message, true);
    return signedIn && !sessionStorage.adminToken ? content(name, turn) : [];
  });
  if (turn !== renders) return;
  stage.replaceChildren(...[parts].flat().filter(Boolean));
  stage.inert = false;
  signOut.hidden = !sessionStorage.adminToken;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
}

/** The old view goes at once, so that nothing is done to the collection that was picked before. */
function navigate() {
  say("");
  stage.replaceChildren(el("p", null, "Loading…"));
  render();
}

window.onpopstate = navigate; // It also comes for a link to another view.
picker.onchange = () => {
  history.pushState(null, "", `?${new URLSearchParams({ collection: picker.value })}${location.hash}`);
  navigate();
};
notice.onclick = () => say("");
signOut.onclick = () => {
  sessionStorage.removeItem("adminToken");
  navigate();
};
render();
