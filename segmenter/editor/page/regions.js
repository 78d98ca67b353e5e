// Regions: how many there are, and making an object of some.

import { addressWith } from "../../batch/page/address.js";
import { count, element } from "../../batch/page/dom.js";
import { post, saving } from "./api.js";
import { colored } from "./colors.js";
import { line } from "./inks.js";
import { moveTool } from "./tools.js";
import { button, section } from "./widgets.js";

const MOST_ON_SLIDER = 60;

export function regionsPanel(bench) {
  const picked = new Set();
  const total = element("p", { id: "total", className: "total" });
  const slider = element("input", { type: "range", min: 1, ariaLabel: "Number of regions" });
  const wanted = new Map();
  let [gesture, isCutting, revision] = [null, false, null];

  // However fast the slider moves, only its latest place is cut, and one drag is one step.
  async function recut() {
    gesture ??= Math.random();
    wanted.set(bench.image, { k: slider.valueAsNumber, gesture });
    if (isCutting) return;
    isCutting = true;
    try {
      for (const [image, details] of wanted) {
        wanted.delete(image);
        await bench.act("recut", details, image);
      }
    } finally {
      isCutting = false;
      bench.draw();
    }
  }
  slider.oninput = recut;
  slider.onchange = () => (gesture = null);
  const step = (steps) => () => {
    slider.valueAsNumber += steps;
    recut();
    gesture = null;
  };

  function pick({ path, isDrag }) {
    const labels = new Set(path.map((point) => bench.image.mask.at(point)).filter(Boolean));
    for (const label of labels) picked[!isDrag && picked.has(label) ? "delete" : "add"](label);
    bench.draw();
  }

  const make = button({ text: "Make an object", key: "M", className: "primary" });
  make.onclick = async () => {
    if (isCutting) return; // the picked regions are about to go
    await saving(post(`cutout/${bench.image.id}`, { action: "place", labels: [...picked] }));
    location.assign(addressWith({ job: "cutout" }));
  };
  const note = element("small");
  const row = element(
    "div",
    { className: "row" },
    button({ image: "minus", label: "Fewer regions", key: "[", onclick: step(-1) }),
    slider,
    button({ image: "plus", label: "More regions", key: "]", onclick: step(1) }),
  );
  const hint = "Click regions to pick them, or drag across several.";
  return {
    tools: [
      { title: "Pick", image: "pick", key: "A", hint, ink: ({ path }) => line(path), use: pick },
      moveTool(),
    ],
    controls: [section("Regions", total, row), section("Object", note, make)],
    open: () => picked.clear(),
    scene({ mask, state }) {
      if (state.revision !== revision) picked.clear();
      revision = state.revision;
      const k = state.segments.length;
      total.textContent = count(k, "region");
      if (!isCutting) Object.assign(slider, { max: Math.max(MOST_ON_SLIDER, k + 1), value: k });
      make.disabled = !picked.size;
      note.textContent = picked.size
        ? `${count(picked.size, "region")} picked.`
        : "Pick the regions that make up one thing.";
      const style = ({ label, color }) => {
        if (!picked.size) return { color, opacity: 0.25, line: "#ffffff" };
        const isPicked = picked.has(label);
        return { color: isPicked ? "#2f9bff" : "#000000", opacity: 0.4, line: "#ffffff" };
      };
      return { masks: [colored(mask, state.segments, style)] };
    },
  };
}
