import { byId } from "./dom.js";
import { keyOf, rows, showList } from "./list.js";
import { showDetail } from "./detail.js";

let loaded = false;
let scope = "";

/** The address is #/ for the list, or #/namespace/name/tab. */
function route() {
  const [namespace, name, tab] = location.hash.slice(2).split("/");
  return name ? { namespace, name, tab: tab || "objects" } : undefined;
}

/** @param {boolean} moved whether the address changed, and not just the data */
function show(moved) {
  const place = route();
  byId("list").hidden = !!place;
  byId("detail").hidden = !place;
  document.title = place ? `${place.name} · Landfall` : "Landfall";
  showDetail(place, moved);
  if (!place && loaded) showList(scope);
}

/** @param {string} state @param {string} problem */
function connection(state, problem) {
  byId("connection").textContent = byId("connection").dataset.state = state;
  byId("banner").textContent = problem;
  byId("banner").hidden = !problem;
  document.body.classList.toggle("stale", !!problem);
}

const feed = new EventSource("api/rows");
let fresh = true;
feed.onopen = () => (fresh = true);
feed.onerror = () => connection("Disconnected", "Lost contact with landfall ui, so this may be out of date. If it was restarted, open the new address that it printed.");
feed.onmessage = (/** @type {MessageEvent} */ event) => {
  /** @type {News} */
  const news = JSON.parse(event.data);
  if (fresh) rows.clear();
  for (const row of news.rows) rows.set(keyOf(row), row);
  for (const gone of news.removed) rows.delete(keyOf(gone));
  [fresh, loaded, scope] = [false, true, news.scope];
  connection(news.outage ? "No cluster" : "Live", news.outage && `The cluster cannot be read, so this may be out of date: ${news.outage}`);
  const place = route();
  if (!place || [...news.rows, ...news.removed].some((row) => keyOf(row) === keyOf(place))) show(false);
};

addEventListener("hashchange", () => show(true));
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (route()) {
    if (event.key === "Escape") location.hash = "#/";
  } else if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  } else if (step) {
    event.preventDefault();
    const stops = [byId("search"), ...byId("rows").querySelectorAll("a")];
    stops[Math.max(stops.findIndex((stop) => stop === document.activeElement), 0) + step]?.focus();
  }
});
for (const filter of ["search", "namespace"]) byId(filter).addEventListener("input", () => show(false));
show(true);
