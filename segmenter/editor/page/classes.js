// Classes: strokes, and the prediction that follows them.

import { count, element, swatch } from "../../batch/page/dom.js";
import { get } from "./api.js";
import { classList } from "./classlist.js";
import { colored } from "./colors.js";
import { maskOf } from "./image.js";
import { order } from "./status.js";
import { brushes, moveTool, usualBrush } from "./tools.js";
import { button, section, toast } from "./widgets.js";

export function applyButton() {
  const kinds = ["labels", "overlay", "table"];
  const onclick = () => order("classify/export", { scope: "all", kinds, options: {} });
  return button({ text: "Save and apply to all", className: "primary", onclick });
}

export function classesPanel(bench) {
  const classes = classList(bench, () => bench.take(brush.tools[0]));
  const brush = brushes(bench, {
    hint: "Paint a few strokes of each class, and then wherever the prediction is wrong.",
    details: () => ({ label: null, name: classes.current }),
    color: () => classes.colors.get(classes.current) ?? "#808080",
  });
  const { use } = brush.tools[0];
  brush.tools[0].use = (gesture) => {
    if (classes.current) return use(gesture);
    classes.adding.focus();
    toast("Name your first class, then paint it.");
  };
  const [note, shares] = [element("small"), element("ul", { id: "shares", className: "list" })];
  const apply = applyButton();
  let [predicted, asked, isPredicting] = [null, null, false];

  // Strokes that come while one prediction is made are all answered by the next.
  async function predict() {
    if (isPredicting) return;
    isPredicting = shares.ariaBusy = true;
    try {
      while (bench.image?.job === "classify" && asked !== bench.image.mask) {
        const { image } = bench;
        asked = image.mask;
        predicted = { image, mask: await maskOf(get(`${image.path}/prediction`)) };
        bench.draw();
      }
    } finally {
      isPredicting = shares.ariaBusy = false;
    }
  }

  function describe(mask) {
    const { painted = [], images = 0, segments = [] } = mask?.state ?? {};
    const areas = new Map(mask?.segments.map(({ label, area }) => [label, area]));
    const all = [...areas.values()].reduce((sum, area) => sum + area, 0);
    const row = ({ label, name, color }) => {
      const share = element("b", {}, `${((100 * (areas.get(label) ?? 0)) / all).toFixed(1)}%`);
      return element("li", {}, swatch(color), element("span", {}, name), share);
    };
    shares.replaceChildren(...segments.map(row));
    apply.disabled = painted.length < 2;
    const lacking = "It appears once two classes have strokes.";
    const earlier = segments.length ? "From an earlier run. Strokes teach anew." : lacking;
    note.textContent = apply.disabled ? earlier : `Taught by strokes on ${count(images, "image")}.`;
  }

  return {
    tools: [...brush.tools, moveTool()],
    controls: [classes.control, brush.control, section("Prediction", shares, note, apply)],
    open({ mask, state }) {
      brush.suit(usualBrush(mask));
      asked = null;
      if (!state.classes.length) classes.adding.focus();
    },
    scene(image) {
      const { mask, state } = image;
      classes.current ??= state.classes[0]?.[0];
      classes.update(state.classes);
      predict();
      const own = predicted?.image === image ? predicted.mask : null;
      describe(own);
      const tint = ({ color }) => ({ color, opacity: 0.39 });
      const paint = ({ name }) => {
        return { color: classes.colors.get(name) ?? "#808080", opacity: 0.9, line: "#ffffff" };
      };
      const strokes = colored(mask, state.segments, paint);
      return { masks: [own && colored(own, own.state.segments, tint), strokes], lasting: strokes };
    },
  };
}
