// The shell: the chosen collection and view, the admin token, and calls to the API.
import { health, trends } from "./activity.js";
import { card, el, field, form } from "./parts.js";
import { playground, ranking } from "./playground.js";
import { rules } from "./rules.js";
import { versions } from "./versions.js";

const VIEWS = { playground, ranking, versions, rules, trends, health };
const [picker, signOut, notice, stage] = ["collection", "sign-out", "notice", "view"].map((id) =>
  document.getElementById(id),
);
let renders = 0;

function say(message, failed) {
  notice.textContent = message;
  notice.className = failed ? "failed" : "";
}

async function call(path, body) {
  const token = sessionStorage.adminToken;
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  const reply = response.status === 204 ? { needsBuild: response.headers.has("Foretype-Needs-Build") } : await response.json();
  if (response.status === 401) sessionStorage.removeItem("adminToken");
  if (!response.ok) throw new Error(response.status === 401 ? "That is not the admin token." : reply.detail);
  return reply;
}

function signIn() {
  const submit = ({ token }) => {
    sessionStorage.adminToken = token.trim();
    say("");
    render();
  };
  const token = field("token", "Admin token", { type: "password", required: "", pattern: "[ -~]+" });
  const about = ["This view is for operators. ", el("code", null, "foretype token --admin"), " prints the token."];
  return card("Sign in", about, form(submit, token, el("button", { class: "primary" }, "Sign in")));
}

async function content(name) {
  // From outside the private network, even the list of collections needs the admin token.
  const listing = sessionStorage.adminToken ? call("v1/collections") : call("v1/collections").catch(() => null);
  const open = (await listing)?.collections;
  if (!open) return signIn();
  const names = sessionStorage.adminToken ? (await call("admin/collections")).collections : open;
  const wanted = picker.value || new URLSearchParams(location.search).get("collection");
  const collection = [wanted, "default", ...names].find((one) => names.includes(one));
  picker.replaceChildren(...names.map((one) => new Option(one, one, false, one === collection)));
  picker.hidden = !collection;
  if (name !== "playground" && !sessionStorage.adminToken) return signIn();
  if (!collection) return card("Nothing to show yet", "No collection is public. Build one with foretype index.");
  const get = (path = "") => call(`admin/collections/${collection}${path}`);
  const fail = (error) => say(error.message, true);
  const change = (path, body, done) =>
    call(`admin/collections/${collection}/${path}`, body).then(
      (reply) => render().then(() => say(reply.needsBuild ? `${done} Its entries return with the next build.` : done)),
      (error) => {
        // A move that would show private rows to more people is refused until the operator agrees.
        const [reason, canForce] = error.message.split(" If that is right");
        const agreed = canForce && confirm(`${reason} Go ahead?`);
        return agreed ? change(path, { ...body, force: true }, done) : fail(error);
      },
    );
  return VIEWS[name]({ collection, isPublic: open.includes(collection), get, change, fail });
}

async function render() {
  const turn = ++renders;
  const name = Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "playground";
  const signedIn = Boolean(sessionStorage.adminToken);
  const parts = await content(name).catch((error) => {
    say(error.message, true);
    return signedIn && !sessionStorage.adminToken ? content(name) : [];
  });
  if (turn !== renders) return;
  stage.replaceChildren(...[parts].flat());
  signOut.hidden = !sessionStorage.adminToken;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
}

picker.onchange = window.onhashchange = () => {
  say("");
  render();
};
signOut.onclick = () => {
  sessionStorage.removeItem("adminToken");
  picker.onchange();
};
render();
