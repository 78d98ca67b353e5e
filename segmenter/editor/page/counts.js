// Counts: adding, deleting, splitting and joining things.

import { count, element } from "../../batch/page/dom.js";
import { colored, hueOf } from "./colors.js";
import { line, numbers } from "./inks.js";
import { boxInk, brushes, cornersOf, moveTool, pathOf, pointOf, usualBrush } from "./tools.js";
import { section } from "./widgets.js";

export function countsPanel(bench) {
  const along = (action) => (gesture) => bench.act(action, { path: pathOf(gesture) });
  const lineTool = (title, image, key, action, hint) => ({
    ...{ title, image, key, hint },
    ink: ({ path }) => line(path),
    use: along(action),
  });
  const brush = brushes(bench, {
    hint: "Drag from a thing to widen it, or on the ground to paint a new one.",
    details: ({ path }) => ({ label: bench.image.mask.at(path[0]) || null }),
    color: () => hueOf(1),
  });

  function add(gesture) {
    if (gesture.isOther) return along("wipe")(gesture);
    if (gesture.isDrag) return bench.act("box", { corners: cornersOf(gesture), label: null });
    return bench.image.mask.holds(gesture.path[0]) && bench.act("add", pointOf(gesture));
  }

  const total = element("p", { id: "total", className: "total", role: "status" });
  const hint = "Click a thing that was missed, or drag a box around it. Right-click deletes.";
  return {
    tools: [
      { title: "Add", image: "add", key: "A", hint, ink: boxInk, use: add },
      lineTool("Delete", "remove", "D", "wipe", "Click what is no thing, or drag across several."),
      lineTool("Split", "split", "S", "split", "Click where two things meet, or draw the cut."),
      lineTool("Join", "join", "J", "join", "Drag from one part of a thing to the other."),
      ...brush.tools,
      moveTool(),
    ],
    controls: [section("Count", total), brush.control],
    open({ mask }) {
      const areas = mask.segments.map(({ area }) => area).sort((a, b) => a - b);
      brush.suit(areas.length ? areas[areas.length >> 1] ** 0.5 / 4 : usualBrush(mask));
    },
    scene({ mask }) {
      total.textContent = count(mask.segments.length, "thing");
      const style = ({ label }) => ({ color: hueOf(label), opacity: 0.16, line: hueOf(label) });
      return { masks: [colored(mask, mask.segments, style)], inks: [numbers(mask)] };
    },
  };
}
