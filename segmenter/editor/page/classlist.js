// The folder's classes: choosing, adding, naming and colouring them.

import { element } from "../../batch/page/dom.js";
import { button, section } from "./widgets.js";

export function classList(bench, onChoose, note) {
  const rows = element("ul", { className: "list classes" });
  const adding = element("input", { type: "text", maxLength: 100, autocomplete: "off" });
  Object.assign(adding, { placeholder: "Type a class, then Enter", ariaLabel: "New class" });
  const known = element("datalist", { id: `classes-${bench.job}` });
  adding.setAttribute("list", known.id);
  const list = { current: null, colors: new Map(), adding };
  let drawn;

  function change(details) {
    drawn = null;
    bench.changeClass(details);
  }

  function choose(name) {
    list.current = name;
    onChoose(name);
    bench.draw();
  }

  function renaming(name) {
    const field = element("input", { type: "text", value: name, maxLength: 100 });
    field.ariaLabel = "Class name";
    field.onkeydown = ({ key }) => {
      if (key === "Escape") field.value = name;
      if (key === "Escape" || key === "Enter") field.blur();
    };
    field.onblur = () => {
      const to = field.value.trim() || name;
      if (list.current === name) list.current = to;
      change(to === name ? { name } : { name, to });
    };
    return field;
  }

  function row([name, color], place) {
    const picker = element("input", {
      type: "color",
      value: color,
      ariaLabel: `Colour of ${name}`,
    });
    picker.onchange = () => change({ name, color: picker.value });
    const key = place < 9 ? `${place + 1}` : undefined;
    const chooser = button({ text: name, key, className: "name", onclick: () => choose(name) });
    chooser.ariaPressed = name === list.current;
    const rename = () => {
      const field = renaming(name);
      chooser.replaceWith(field);
      field.select();
    };
    return element(
      "li",
      {},
      picker,
      chooser,
      button({ image: "rename", label: `Rename ${name}`, onclick: rename }),
      button({
        image: "close",
        label: `Remove ${name}`,
        onclick: () => change({ name, to: null }),
      }),
    );
  }

  adding.onkeydown = ({ key }) => {
    const name = adding.value.trim();
    if (key === "Escape" || key === "Enter") adding.blur();
    if (key !== "Enter" || !name) return;
    adding.value = "";
    change({ name });
    choose(name);
  };
  list.control = section("Classes", rows, adding, known, note && element("small", {}, note));
  list.update = (classes) => {
    list.colors = new Map(classes);
    if (!list.colors.has(list.current) && !bench.isBusy) list.current = null;
    const now = JSON.stringify([classes, list.current]);
    if (now === drawn) return;
    drawn = now;
    rows.replaceChildren(...classes.map(row));
    rows
      .querySelector("[aria-pressed=true]")
      ?.scrollIntoView({ block: "nearest", container: "nearest" });
    known.replaceChildren(...classes.map(([name]) => new Option(name)));
  };
  return list;
}
