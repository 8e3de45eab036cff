/**
 * Makes an element. Strings become text nodes, so nothing from the cluster is ever read as HTML.
 * @param {string} spec a tag with classes, such as "span.pill"
 * @param {Record<string, string>} attributes
 * @param {...(Node | string | false | undefined)} children
 * @returns {HTMLElement}
 */
export function element(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const made = document.createElement(tag);
  made.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  for (const child of children) if (child) made.append(child);
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Record<string, string>} */
const marks = { Healthy: "✓", Suspended: "‖", Progressing: "…", Terminating: "…", Degraded: "!", Failed: "✕", Missing: "✕" };

/** @param {string} status @param {string} [label] */
export const pill = (status, label = status) =>
  element("span.pill", { "data-tone": status }, element("span", { "aria-hidden": "true" }, marks[status] ?? "?"), label);

/** @param {string} time */
function age(time) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

/** @param {string | undefined} time */
export const ago = (time) => time && element("time.age", { datetime: time, title: new Date(time).toLocaleString() }, age(time));

setInterval(() => {
  for (const time of document.querySelectorAll("time.age")) time.textContent = age(time.getAttribute("datetime") ?? "");
}, 30000);

/**
 * Replaces an element's content, and gives the focus back to the element with the same data-key.
 * @param {HTMLElement} parent @param {...(Node | false | undefined | "")} children
 */
export function redraw(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
  if (key) /** @type {HTMLElement | null} */ (parent.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus({ preventScroll: true });
}
