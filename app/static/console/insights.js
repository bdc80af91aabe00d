// Whether suggestions work, from the events that search boxes report.
import { bars, card, columns, el, figure, number, paged, percent, sum } from "./parts.js";

const PERIODS = { 1: "The last day", 7: "The last 7 days", 30: "The last 30 days", 90: "The last 90 days" };
const [LISTED, PAGE] = [600, 15];
let days = "7";

function plot(steps) {
  const when = ({ start }) =>
    new Date(start * 1000).toLocaleString("en", days === "1" ? { hour: "numeric" } : { dateStyle: "medium", timeZone: "UTC" });
  const most = Math.max(...steps.map((step) => step.searches));
  const column = (step) =>
    el(
      "div",
      { title: `${when(step)}: ${step.picked} of ${step.searches}`, style: { height: `${(100 * step.searches) / most}%` } },
      el("i", { style: { height: `${(100 * step.picked) / (step.searches || 1)}%` } }),
    );
  const axis = [when(steps[0]), `the tallest is ${number(most)}`, when(steps.at(-1))].map((text) => el("small", null, text));
  return [
    el("div", { class: "steps", role: "img", "aria-label": `Searches over time; ${axis[1].textContent}` }, steps.map(column)),
    el("div", { class: "axis" }, axis),
  ];
}

export async function insights({ collection, get, render }) {
  const found = await get(`/insights?days=${days}&size=${LISTED}`);
  const [searches, picked, positions, saved] = ["searches", "picked", "positions", "saved"].map((name) =>
    sum(found.steps.map((step) => step[name])),
  );
  const choose = ({ target }) => {
    days = target.value;
    render();
  };
  const options = Object.entries(PERIODS).map(([value, label]) => new Option(label, value, false, value === days));
  const none = found.private_searches ? "This collection's searches are private." : "None that enough people typed.";
  // Each text leads to the playground, which shows its list and can mend it.
  const link = (q) => el("a", { href: `?${new URLSearchParams({ collection, q })}#playground` }, q);
  const draw = (texts) => bars(texts.map((one) => [link(one.text), one.people, `${number(one.people)} people`]));
  const list = (title, about, texts) => card(title, about, texts.length ? paged(texts, PAGE, draw) : el("p", null, none));
  return [
    el("div", null, el("select", { "aria-label": "Period", onchange: choose }, options)),
    el(
      "div",
      { class: "columns figures" },
      figure("Searches", number(searches)),
      figure("From a suggestion", percent(picked, searches)),
      figure("Mean position", picked ? (positions / picked).toFixed(1) : "–"),
      figure("Keystrokes saved", number(Math.round(saved))),
    ),
    card("Searches", "The darker part came from a suggestion.", searches ? plot(found.steps) : el("p", null, "None were reported.")),
    columns(
      list("Top searches", null, found.top),
      list("Found nothing", "Searches that your site reported with no results.", found.found_nothing),
      list("Empty lists", "What people had typed when there was nothing to suggest. Click one to mend it.", found.empty_lists),
    ),
  ];
}
