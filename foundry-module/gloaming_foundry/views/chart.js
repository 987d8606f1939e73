/** The chart widget. */

/** @import { Chart } from "../client/types.js" */
/** @import { Context } from "./types.js" */
import { createElement, createSvgElement, getViewText } from "./dom.js";
import { getMeterColor } from "./meters.js";

/** Render `chart` with one strip per series, since pools with small ranges would overlap on shared axes. */
export function renderChart(/** @type {Chart} */ chart, /** @type {Context} */ context) {
  const firstEntry = Math.min(...chart.series.map(([, points]) => points[0][0]));
  const lastEntry = Math.max(...chart.series.map(([, points]) => points[points.length - 1][0]));
  // The last value gets a step of its own, so that the latest change is visible.
  const scaleX = (/** @type {number} */ entry) => (100 * (entry - firstEntry)) / (lastEntry + 1 - firstEntry);

  const strips = chart.series.map(([label, points], index) => {
    const values = points.map(([, value]) => value);
    const [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    const maximum = Math.max(chart.maximums?.[index] ?? chart.max, high, 1);
    const scaleY = (/** @type {number} */ value) => 100 - (100 * value) / maximum;
    const startX = scaleX(points[0][0]);
    const steps = points.map(([entry, value]) => `H${scaleX(entry)}V${scaleY(value)}`).join("");
    const pathData = `M${startX} ${scaleY(values[0])}${steps}H100`;
    const [from, to] = [values[0], values[values.length - 1]];
    const description = getViewText(context, "Chart.Line", { label, from, to, low, high });
    return createElement(
      "div.strip",
      { key: label, title: description, "--tint": getMeterColor(label, context) },
      createElement("span.label", {}, label),
      createSvgElement(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": description },
        createSvgElement("path", { class: "gl-area", d: `${pathData}V100H${startX}Z` }),
        createSvgElement("path", { class: "gl-stroke", d: pathData }),
      ),
      createElement("span.count", {}, from !== to && `${from} → `, createElement("b", {}, to)),
    );
  });
  return createElement(
    "figure.card.chart",
    { key: chart.label, "aria-label": chart.label },
    createElement("h3.title", {}, chart.label),
    strips,
    createElement("figcaption.hint", {}, getViewText(context, "Chart.Span", { first: firstEntry, last: lastEntry })),
  );
}
