// What is happening now: trends, and the health of the service.
import { bars, button, card, el, figure, number, percent, sum, table } from "./parts.js";

export async function trends({ get, change }) {
  const overview = await get();
  const largestFirst = Object.entries(overview.trends).sort((a, b) => b[1] - a[1]);
  const rows = largestFirst.map(([text, share]) => [
    el("bdi", null, text),
    percent(share, 1),
    button("Block", () => change("block", { text, exact: true }, "Blocked on every node within 5 s.")),
  ]);
  const empty = overview.private_searches ? "This collection's searches are private, so it has none." : "Nothing is trending.";
  const about = "What far more people than usual searched for in the last 15 minutes.";
  return card("Trends", about, table(["Query", "Share of searches", "Action"], rows, empty));
}

const bound = (seconds) => (seconds === null ? "slower" : `≤ ${seconds * 1000} ms`);

export async function health({ get }) {
  const { latency, layers, degraded, engine_answers } = await get("/stats");
  const replies = sum(Object.values(layers));
  const p99 = latency.find((_, i) => sum(latency.slice(0, i + 1).map((one) => one.replies)) >= 0.99 * replies);
  const share = (label, count) => [label, count, percent(count, replies)];
  const figures = [
    figure("The engine", engine_answers ? "answers" : "is down"),
    figure("Replies", number(replies)),
    figure("99% within", replies ? bound(p99.seconds) : "–"),
    figure("Degraded", percent(degraded, replies)),
  ];
  const byLayer = ["cache", "table", "engine"].map((layer) => share(layer, layers[layer]));
  return [
    el("div", { class: "columns figures" }, figures),
    el(
      "div",
      { class: "columns" },
      card("Latency", "On this node, since it started.", bars(latency.map((one) => share(bound(one.seconds), one.replies)))),
      card("Hit rates", "The deepest layer that each reply needed.", bars(byLayer)),
    ),
  ];
}
