import { ago, element, pill } from "./dom.js";

const manyHealthy = 15;
let unfolded = false;
let routineShown = false;

/** @param {Cause} cause */
function causeBox(cause) {
  const pods = (cause.affected ?? []).filter((key) => key.kind === "Pod").map((key) => key.name);
  const tone = { Certain: "Failed", Crashing: "Failed", MayHeal: "Degraded", Undecidable: "Progressing" }[cause.class] ?? "Suspended";
  return element("div.cause", { "data-tone": tone },
    element("strong", {}, cause.message),
    pods.length > 0 && element("p.muted", {}, `${pods.length} ${pods.length > 1 ? "pods" : "pod"}: ${pods.slice(0, 3).join(", ")}${pods.length > 3 ? ", …" : ""}`),
    ...(cause.evidence ?? []).map((line) => element("blockquote", {}, line)),
    cause.log && element("pre", { tabindex: "0", "aria-label": "End of the log" }, cause.log.join("\n")),
    cause.fix && element("p", {}, element("b", {}, "Fix: "), cause.fix, " ", cause.source && element("code", {}, cause.source)));
}

/** @param {ObjectReport} report @param {Moment[]} moments @returns {HTMLElement} */
function objectItem(report, moments) {
  const name = `${report.kind}/${report.name}`;
  const warnings = report.status === "Healthy" ? [] : moments.filter((moment) => moment.owner === name && moment.tone).slice(0, 3);
  return element("li", {},
    element("div.object", {},
      pill(report.advisory && report.status !== "Healthy" ? "Suspended" : report.status, report.status),
      element("span.what", {}, element("span", {}, element("span.muted", {}, `${report.kind}/`), element("strong", {}, report.name)),
        report.reason !== "Exists" && element("span.muted", { title: report.basis ?? "" }, report.message))),
    ...report.causes.filter((cause) => !cause.via || !report.children).map(causeBox),
    warnings.length > 0 && element("ul.events.muted", { "aria-label": "Events" }, ...warnings.map((moment) => element("li", {}, ago(moment.time), ` · ${moment.subject} · ${moment.text}`))),
    report.children && element("ul.children", {}, ...report.children.map((child) => objectItem(child, moments))));
}

/** @param {Detail} detail */
export function objects(detail) {
  if (detail.objects.length === 0) return element("div.empty.card", {}, detail.row.cause || "Nothing has been applied yet.");
  const quiet = detail.objects.filter((report) => report.status === "Healthy" && report.causes.length === 0);
  /** @param {ObjectReport[]} reports */
  const items = (reports) => reports.map((report) => objectItem(report, detail.timeline));
  if (quiet.length <= manyHealthy) return element("ul.card", {}, ...items(detail.objects));
  const fold = element("details", unfolded ? { open: "" } : {}, element("summary", { "data-key": "fold" }, `${quiet.length} healthy objects`), element("ul", {}, ...items(quiet)));
  fold.addEventListener("toggle", () => (unfolded = fold.hasAttribute("open")));
  return element("ul.card", {}, ...items(detail.objects.filter((report) => report.status !== "Healthy" || report.causes.length > 0)), element("li", {}, fold));
}

/** @param {Detail} detail */
export function timeline(detail) {
  if (detail.timeline.length === 0) return element("div.empty.card", {}, "Nothing has happened yet.");
  const choice = element("input", { type: "checkbox", "data-key": "routine", ...(routineShown && { checked: "" }) });
  choice.addEventListener("change", () => (routineShown = !routineShown));
  const routine = detail.timeline.filter((moment) => moment.routine).length;
  return element("div", {},
    routine > 0 && element("label.choice.muted", {}, choice, `Show routine Events of single pods (${routine})`),
    element("ol.card.timeline", {}, ...detail.timeline.map((moment) => element(moment.routine ? "li.routine" : "li", { "data-tone": moment.tone || "Suspended" },
    element("time.muted", { datetime: moment.time }, new Date(moment.time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hour12: false })),
    element("span.what", {}, element("strong", {}, moment.subject), element("span", {}, moment.text))))));
}

/** @param {Detail} detail */
export function history(detail) {
  if (detail.history.length === 0) return element("div.empty.card", {}, "There is no revision yet.");
  /** @type {Record<string, string>} */
  const tones = { deployed: "Healthy", failed: "Failed", superseded: "Suspended" };
  return element("ol.card", {}, ...detail.history.map((revision) => element("li", {}, element("div.row", {},
    pill(tones[revision.status] ?? "Progressing", revision.status),
    element("span.what", {}, element("strong", {}, `Revision ${revision.revision}`), element("span.muted", {}, revision.chart), element("span.why", {}, revision.description)),
    element("span.muted", {}, ago(revision.updated))))));
}
