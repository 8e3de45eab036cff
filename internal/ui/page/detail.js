import { ago, byId, element, pill, redraw } from "./dom.js";
import { keyOf } from "./list.js";
import { history, objects, timeline } from "./panels.js";
import { comparison } from "./comparison.js";

/** @typedef {Id & {tab: string}} Place */
/** @type {Place | undefined} */
let place;
/** @type {{key: string, text: string, detail?: Detail, problem?: string} | undefined} */
let shown;
let loading = false;
let again = false;

/** @param {Place | undefined} where @param {boolean} moved */
export function showDetail(where, moved) {
  place = where;
  if (!place) return void (shown = undefined);
  const arrived = shown?.key !== keyOf(place);
  if (arrived) shown = { key: keyOf(place), text: "" };
  if (moved) draw();
  if (arrived) byId("detail").querySelector("h1")?.focus();
  void load();
}

/** Asks for the release, one request at a time. */
async function load() {
  if (loading) return void (again = true);
  if (!place) return;
  const key = keyOf(place);
  [loading, again] = [true, false];
  const response = await fetch(`api/releases/${key}`).catch(() => undefined);
  const text = await response?.text().catch(() => undefined);
  if (shown?.key === key && text !== undefined && text !== shown.text) {
    shown = response?.ok ? { key, text, detail: JSON.parse(text) } : { key, text, problem: text };
    draw();
  }
  loading = false;
  if (again) void load();
}

function draw() {
  if (!place || !shown) return;
  const { detail, problem } = shown;
  const { tab } = place;
  const row = detail?.row;
  const base = keyOf(place);
  /** @type {Record<string, (detail: Detail) => HTMLElement>} */
  const panels = { objects, timeline, history, compare: (detail) => comparison(base, detail.history) };
  redraw(byId("detail"),
    element("a.back", { href: "#/", "data-key": "back" }, "← All releases"),
    element("div.heading", {}, element("h1", { tabindex: "-1", "data-key": "title" }, place.name), row && pill(row.status)),
    row && element("p.muted", {}, [row.namespace, row.revision && `revision ${row.revision}`, row.chart, `by ${row.manager}`].filter(Boolean).join(" · "), row.updated && " · ", ago(row.updated)),
    ...[row?.remark, ...(detail?.notes ?? [])].map((note) => note && element("p.note", {}, note)),
    element("nav.tabs", { "aria-label": "Views" }, ...Object.keys(panels).map((name) =>
      element("a", { href: `#/${base}/${name}`, "data-key": name, "aria-current": String(name === tab) }, name))),
    detail ? (Object.hasOwn(panels, tab) ? panels[tab] : objects)(detail) : element("div.empty.card", {}, problem ?? "Loading…"));
}
