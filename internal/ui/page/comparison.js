import { element, redraw } from "./dom.js";

/** The panel is kept while its revisions are the same, so that news does not undo a choice.
 * @type {{key: string, panel: HTMLElement} | undefined} */
let kept;

/** @param {Change} change */
const changeCard = (change) => element("section.card.change", {},
  element("h2", {}, `${change.kind}/${change.name} `, element("span.muted", {}, { create: "added", delete: "removed" }[change.action] ?? "changed")),
  element("pre", { tabindex: "0" }, ...(change.diff ?? "").trimEnd().split("\n").map((line) =>
    element({ "+": "ins", "-": "del", "@": "span.muted" }[line[0]] ?? "span", {}, line))));

/** @param {string} release @param {Revision[]} revisions the newest first */
export function comparison(release, revisions) {
  const key = [release, ...revisions.map((revision) => revision.revision + revision.status)].join();
  if (kept?.key === key) return kept.panel;
  if (revisions.length < 2) return element("div.empty.card", {}, "There is only one revision, so nothing to compare yet.");
  const [from, to] = ["from", "to"].map((side, i) => {
    const select = /** @type {HTMLSelectElement} */ (element("select", { "data-key": side }, ...revisions.map((r) => new Option(`Revision ${r.revision} (${r.status})`, String(r.revision)))));
    select.selectedIndex = 1 - i;
    select.onchange = load;
    return select;
  });
  const result = element("div");
  async function load() {
    const query = () => `from=${from.value}&to=${to.value}`;
    const asked = query();
    redraw(result, element("div.empty.card", {}, "Loading…"));
    const response = await fetch(`api/releases/${release}/diff?${asked}`).catch(() => undefined);
    /** @type {Change[] | string} */
    const answer = response?.ok ? ((await response.json()) ?? "These revisions have the same objects.") : ((await response?.text()) ?? "There is no connection.");
    if (asked === query()) redraw(result, ...(typeof answer === "string" ? [element("div.empty.card", {}, answer)] : answer.map(changeCard)));
  }
  void load();
  kept = { key, panel: element("div", {}, element("div.filters", {}, element("label", {}, "From ", from), element("label", {}, "to ", to)), result) };
  return kept.panel;
}
