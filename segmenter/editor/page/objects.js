// Objects: clicks, boxes and the brush, with a class for each.

import { element, swatch } from "../../batch/page/dom.js";
import { classList } from "./classlist.js";
import { colored, hueOf, lighter } from "./colors.js";
import { SELECTED } from "./image.js";
import { clicks, numbers } from "./inks.js";
import { boxInk, brushes, cornersOf, moveTool, pointOf, usualBrush } from "./tools.js";
import { button, section } from "./widgets.js";

const UNNAMED = "object";

export function objectsPanel(bench) {
  const segments = () => bench.image.state.segments;
  const chosen = () => segments().find(({ label }) => label === bench.selected);
  const colorOf = ({ label, name }) =>
    classes.colors.get(name) ?? (classes.colors.size ? "#9aa3b2" : hueOf(label));
  const target = () => ({ label: SELECTED, name: classes.current });
  function giveClass(name) {
    const isNews = bench.isBusy || (chosen() && chosen().name !== name);
    if (isNews) bench.act("name", { ...target(), name });
  }
  const classes = classList(bench, giveClass, "For the selected object, and the next.");
  const brush = brushes(bench, {
    hint: "Drag to paint exact pixels of the selected object.",
    details: target,
    color: () =>
      colorOf(chosen() ?? { label: bench.image.mask.highest + 1, name: classes.current }),
  });

  function click(gesture, add) {
    const hit = bench.image.mask.at(gesture.path[0]);
    const isAnother = hit && bench.selected && hit !== bench.selected;
    if (add && isAnother && !gesture.isShift) return bench.select(hit);
    if (!bench.image.mask.holds(gesture.path[0])) return;
    return bench.act("click", { ...pointOf(gesture), add, ...target() });
  }

  const tools = [
    {
      ...{ title: "Add", image: "add", key: "A", ink: boxInk },
      get hint() {
        if (!bench.selected) return "Click an object, or drag a box around it.";
        const inside = bench.image.state.is_guess
          ? " A click inside it, or a box, replaces it."
          : "";
        const box = inside || " Drag a box for another object.";
        return `Click to add to this object, and right-click to remove.${box}`;
      },
      use: (gesture) =>
        gesture.isDrag
          ? bench.act("box", { corners: cornersOf(gesture), ...target() })
          : click(gesture, !gesture.isOther),
    },
    {
      ...{ title: "Remove", image: "remove", key: "R", pans: true },
      hint: "Click on what does not belong to an object.",
      use: (gesture) => click(gesture, false),
    },
    ...brush.tools,
    moveTool(({ path }) => bench.select(bench.image.mask.at(path[0])), "Click selects an object."),
  ];

  function row(segment, place) {
    const { label, name } = segment;
    const text = `${place + 1}  ${name === UNNAMED ? "no class" : name}`;
    const chooser = button({ text, className: "name", onclick: () => bench.select(label) });
    const isChosen = label === bench.selected;
    chooser.ariaPressed = isChosen;
    chooser.prepend(swatch(colorOf(segment)));
    const remove = button({
      ...{ image: "close", label: `Delete object ${place + 1}`, key: isChosen ? "Del" : undefined },
      onclick: () => bench.act("delete", { label }),
    });
    return element("li", {}, chooser, remove);
  }

  const rows = element("ul", { id: "objects", className: "list" });
  const begin = button({ text: "New object", image: "plus", key: "N" });
  begin.onclick = () => bench.select(null);
  return {
    tools,
    hasCutout: true,
    controls: [classes.control, section("Objects", rows, begin), brush.control],
    open({ mask, state }) {
      brush.suit(usualBrush(mask));
      return state.segments.at(-1)?.label;
    },
    scene({ mask, state }) {
      const own = chosen()?.name ?? UNNAMED;
      if (own !== UNNAMED && !bench.isBusy) classes.current = own;
      classes.update(state.classes);
      rows.replaceChildren(...state.segments.map(row));
      rows
        .querySelector("[aria-pressed=true]")
        ?.scrollIntoView({ block: "nearest", container: "nearest" });
      begin.ariaPressed = !bench.selected;
      const style = (segment) => {
        const [color, isChosen] = [colorOf(segment), segment.label === bench.selected];
        return {
          color,
          opacity: isChosen ? 0.42 : 0.3,
          line: isChosen ? "#ffffff" : lighter(color),
        };
      };
      const names = new Map(state.segments.map(({ label, name }) => [label, name]));
      const text = (number, label) => `${number} ${names.get(label)}`.replace(/ object$/, "");
      const isPlain = names.size === 1 && state.segments[0].name === UNNAMED;
      return {
        masks: [colored(mask, state.segments, style, bench.selected)],
        inks: [clicks(chosen()?.clicks ?? []), ...(isPlain ? [] : [numbers(mask, text)])],
      };
    },
  };
}
