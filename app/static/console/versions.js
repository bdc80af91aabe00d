import { comparison, results } from "./experiment.js";
import { button, card, el, number, table } from "./parts.js";

function age(created) {
  const minutes = (Date.now() - new Date(created)) / 60000;
  const [amount, unit] = minutes < 90 ? [minutes, "minute"] : minutes < 2880 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  return minutes < 1 ? "just now" : new Intl.RelativeTimeFormat("en").format(-Math.round(amount), unit);
}

function gate(checks) {
  const failed = checks.filter((check) => !check.passed).length;
  const verdict = el("summary", { class: failed ? "failed" : "passed" }, failed ? `${failed} failed` : "passed");
  const lines = checks.map((check) => el("small", { class: check.passed ? "" : "failed" }, `${check.name}: ${check.detail}`));
  return checks.length ? el("details", null, verdict, lines) : "–";
}

function changes(title, found) {
  const column = (kind) => {
    const rows = found[kind].first.map(({ text, was, now }) => [el("bdi", null, text), `${was ?? "–"} → ${now ?? "–"}`]);
    const { count, private: hidden } = found[kind];
    return el(
      "div",
      null,
      el("h3", null, `${number(count + hidden)} ${kind}`),
      hidden > 0 && el("p", null, `${number(hidden)} of them are private, and are not listed.`),
      count > rows.length && el("p", null, `These are the first ${rows.length} of ${number(count)}.`),
      table(["Text", "Place"], rows, hidden ? "" : "None."),
    );
  };
  return card(title, "Among the 100,000 most popular entries.", el("div", { class: "columns" }, ["entered", "left", "moved"].map(column)));
}

export async function versions({ get, change, fail }) {
  const [overview, trial] = await Promise.all([get(), get("/experiment")]);
  const live = overview.versions.find((version) => version.state === "live");
  const compared = el("div");
  const compare = async (name) => {
    const found = await get(`/diff?${new URLSearchParams({ before: live.name, after: name })}`);
    compared.replaceChildren(changes(`From the live version to ${name}`, found));
    compared.scrollIntoView({ block: "nearest" });
  };
  const confirmed = (question, ...what) => () => confirm(question) && change(...what);
  // Each action names the version that it takes to be live, in case another operator was quicker.
  const expected = live?.name ?? "";
  const experiment = (name, warning) => () => {
    const share = prompt(`${warning}What share of the visitors should get ${name}, in percent? A verdict needs 5 to 95.`, "50");
    if (share) change("experiment/start", { version: name, share: Number(share) }, "The experiment has started.");
  };
  const actions = ({ name, state, checks }) => {
    if (state === "live") {
      const rollback = confirmed("Go back to the version that was live before?", "rollback", { expected }, "Rolled back.");
      return overview.can_roll_back && button("Roll back", rollback);
    }
    const failed = checks.filter((check) => !check.passed).map((check) => check.detail);
    const warning = failed.length ? `The gate refused this version: ${failed.join("; ")}.\n\n` : "";
    const promote = confirmed(`${warning}Make ${name} live?`, "promote", { version: name, expected }, `${name} is live.`);
    return state !== "unfinished" && [
      live && button("Compare", () => compare(name).catch(fail)),
      live && !trial.experiment && button("Try it", experiment(name, warning)),
      button("Promote", promote),
    ];
  };
  const rows = overview.versions.map((version) => [
    [version.name, el("small", null, version.sources.join(", "))],
    el("span", { class: `badge ${version.state}` }, version.state),
    age(version.created),
    number(version.entries),
    `${(version.bytes / 1e6).toFixed(1)} MB`,
    gate(version.checks),
    el("span", null, actions(version) || "–"),
  ]);
  const about = overview.held
    ? "Since the rollback, scheduled builds are staged. Promoting a version ends that."
    : `Each build is a version. Puts and deletes since the live one: ${number(overview.waiting_changes)}.`;
  const header = ["Version", "State", "Built", "Entries", "Table", "Gate", "Actions"];
  return [trial.experiment && comparison(trial, change), card("Versions", about, table(header, rows, "None yet.")), compared, results(trial.ended)];
}
