import { ago, byId, element, pill, redraw } from "./dom.js";

const pageSize = 100;
const byName = new Intl.Collator("en", { numeric: true }).compare;
let limit = pageSize;

/** @type {Map<string, Row>} */
export const rows = new Map();
/** @type {WeakMap<Row, HTMLElement>} */
const drawn = new WeakMap();

/** @param {Id} id */
export const keyOf = (id) => `${id.namespace}/${id.name}`;

/** @param {Row} row */
function line(row) {
  const made = drawn.get(row) ?? element("li", {}, element("a.row", { href: `#/${keyOf(row)}`, "data-key": keyOf(row) },
    pill(row.status),
    element("span.what", {},
      element("strong", {}, row.name), element("span.muted", {}, row.namespace),
      (row.cause || row.remark) && element("span.why", {}, row.cause || row.remark)),
    element("span.facts.muted", {},
      element("span", {}, row.objects > 0 && `${row.healthy}/${row.objects} healthy`),
      element("span", {}, row.revision > 0 && `rev ${row.revision}`),
      element("span", {}, row.manager),
      element("span", {}, ago(row.updated)))));
  drawn.set(row, made);
  return made;
}

/** @param {Row[]} all @param {string} scope */
function chosenNamespace(all, scope) {
  const select = /** @type {HTMLSelectElement} */ (byId("namespace"));
  const chosen = select.value;
  const names = ["", ...new Set([...all.map((row) => row.namespace), chosen].filter(Boolean).sort())];
  if (select.options.length === 0 || names.join() !== [...select.options].map((option) => option.value).join()) {
    select.replaceChildren(...names.map((name) => new Option(name || (scope ? `Only ${scope}` : "All namespaces"), name)));
    select.value = chosen;
  }
  return chosen;
}

/** @param {string} scope the only namespace that is read, if any */
export function showList(scope) {
  const all = [...rows.values()];
  const namespace = chosenNamespace(all, scope);
  const words = /** @type {HTMLInputElement} */ (byId("search")).value.toLowerCase().split(/\s+/);
  const found = all
    .filter((row) => !namespace || row.namespace === namespace)
    .filter((row) => words.every((word) => [keyOf(row), row.status, row.cause, row.remark, row.chart, row.manager].join(" ").toLowerCase().includes(word)))
    .sort((a, b) => b.severity - a.severity || Number(!!b.remark) - Number(!!a.remark) || byName(keyOf(a), keyOf(b)));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const row of found) counts.set(row.status, (counts.get(row.status) ?? 0) + 1);
  redraw(byId("counts"), ...[...counts].map(([status, count]) => pill(status, `${count} ${status.toLowerCase()}`)));

  // Lines that stay are left in place, so that a click is not lost to a redraw.
  const lines = found.slice(0, limit).map(line);
  const list = byId("rows");
  if (lines.length !== list.children.length || lines.some((made, i) => made !== list.children[i])) redraw(list, ...lines);
  list.hidden = found.length === 0;
  byId("empty").hidden = found.length > 0;
  redraw(byId("empty"), ...(all.length > 0
    ? [element("strong", {}, "No release matches"), element("p", {}, "Try other words, or all namespaces.")]
    : [element("strong", {}, "No releases yet"), element("p", {}, "They appear here as soon as Landfall or Helm installs one."), element("code", {}, "landfall apply shop ./manifests")]));
  const more = byId("more");
  more.hidden = found.length <= limit;
  more.textContent = `Show more (${found.length - limit} left)`;
  more.onclick = () => {
    limit += 5 * pageSize;
    showList(scope);
  };
}
