// The sizes of counted things. Step n holds the diameters from 2 ** (n / 8) pixels on.

import { count, element } from "./dom.js";

const pixels = (step) => +(2 ** (step / 8)).toFixed(step < 27 ? 1 : 0);

export function histogram(counted) {
  const totals = new Map();
  for (const [step, things] of counted.flatMap((image) => Object.entries(image.sizes))) {
    totals.set(+step, (totals.get(+step) ?? 0) + things);
  }
  const total = counted.reduce((sum, image) => sum + image.k, 0);
  const heading = `${count(total, "thing")} in ${count(counted.length, "image")}`;
  if (!totals.size) return [element("h2", {}, heading)];

  const [first, last] = [Math.min(...totals.keys()) - 1, Math.max(...totals.keys()) + 1];
  const [tallest, every] = [Math.max(...totals.values()), Math.ceil((last - first) / 12)];
  const bars = element("div", { className: "bars" });
  for (let step = first; step <= last; step++) {
    const things = totals.get(step) ?? 0;
    const title = `${count(things, "thing")} of ${pixels(step)} to ${pixels(step + 1)} pixels`;
    const bar = element("div", { title }, step % every === 0 && element("small", {}, pixels(step)));
    bar.style.height = `${things && Math.max(2, (100 * things) / tallest)}%`;
    bars.append(bar);
  }
  const note = element("small", {}, `Logarithmic steps. The tallest bar holds ${tallest}.`);
  return [element("h2", {}, `${heading}, by diameter in pixels`), bars, note];
}
