// A staged version beside the live one, on real visitors.
import { button, card, el, number, table } from "./parts.js";

const MEASURES = {
  picked: ["Searches from a suggestion", (value) => `${(100 * value).toFixed(1)}%`],
  position: ["Mean position", (value) => value.toFixed(2)],
  saved: ["Keystrokes saved a search", (value) => value.toFixed(2)],
};

/** The difference's interval on a line, with zero in the middle. */
function whiskers({ value, low, high }) {
  if (low === null) return "";
  const place = (one) => 50 + (45 * one) / (Math.max(-low, high) || 1);
  const range = el("i", { style: { left: `${place(low)}%`, right: `${100 - place(high)}%` } });
  return el("div", { class: "whiskers", "aria-hidden": true }, range, el("b", { style: { left: `${place(value)}%` } }));
}

function measures(found) {
  const rows = Object.entries(MEASURES).map(([name, [label, shown]]) => {
    const { live, trial, difference } = found.measures[name];
    const cell = ({ value, low, high }) => [value || low !== null ? shown(value) : "–", low !== null && el("small", null, `${shown(low)} to ${shown(high)}`)];
    return [label, cell(live), cell(trial), [...cell(difference), whiskers(difference)]];
  });
  const searches = ["Searches", number(found.searches.live), number(found.searches.trial), "–"];
  return table(["Measure", "Live", "On trial", "Difference"], [searches, ...rows]);
}

const verdictOf = (found, version) =>
  ({
    "too early": "It is too early to tell.",
    "no difference": "They do equally well.",
    live: "The live version does better.",
    trial: `${version} does better.`,
  })[found.verdict];

export function comparison({ live, experiment: { version, share, started }, comparison: found }, change) {
  const promote = () => change("promote", { version, expected: live }, `${version} is live.`);
  // It names the experiment, since another may have started after this view was drawn.
  const stop = () => confirm(`Stop the experiment with ${version}? Its result is kept.`) && change("experiment/stop", { started }, "The experiment has ended.");
  return card(
    "Experiment",
    `${share}% of the visitors get ${version}. The ranges are 99.5% confidence intervals.`,
    el("h3", null, verdictOf(found, version)),
    found.searches_needed > 0 && el("p", null, `A verdict needs about ${number(found.searches_needed)} more searches.`),
    measures(found),
    el("div", { class: "actions" }, found.verdict === "trial" && button("Promote the winner", promote, { class: "primary" }), button("Stop", stop)),
  );
}

export function results(ended) {
  const result = ({ experiment: { version, ended: at }, comparison: found }) =>
    el("details", null, el("summary", null, `${version}, until ${new Date(at * 1000).toLocaleString()}: ${verdictOf(found, version)}`), measures(found));
  return ended.length > 0 && card("Earlier experiments", null, ended.map(result));
}
