// The controls around the stage that every job has.

import { addressWith } from "../../batch/page/address.js";
import { $, element } from "../../batch/page/dom.js";
import { button } from "./widgets.js";

const VIEWS = { photo: ["Photo", "P"], overlay: ["Overlay", "O"], cutout: ["Cut-out", "C"] };
const group = (className, ...children) => element("span", { className }, ...children);

// Returns the function that brings them up to date.
export function toolbar(bench) {
  const toGallery = () => location.assign(addressWith({ image: null }));
  const turn = (image, label, key, way) =>
    button({ image, label, key, onclick: () => bench.turn(way) });
  const [previous, next] = [
    turn("previous", "Previous image", "←", -1),
    turn("next", "Next image", "→", 1),
  ];
  const [name, place] = [element("b", { id: "name" }), element("small")];
  const views = Object.entries(VIEWS).map(([view, [text, key]]) => {
    // The key of the view that shows goes back to the photo, or from there to the overlay.
    const other = view === "overlay" ? "photo" : "overlay";
    const onclick = ({ detail }) => bench.look(bench.view === view && !detail ? other : view);
    return Object.assign(button({ text, key, onclick }), { value: view });
  });
  const step = (action, label, key) =>
    button({ image: action, label, key, onclick: () => bench.act(action) });
  const [undo, redo] = [step("undo", "Undo", "Ctrl+Z"), step("redo", "Redo", "Ctrl+Shift+Z")];
  const reset = button({ text: "Start over", onclick: () => bench.act("reset") });
  const check = button({ text: "Checked", image: "check", key: "K", className: "check" });
  check.onclick = () => bench.check(!bench.image.state.is_checked);
  const finish = button({ text: "Check and next", key: "Enter" });
  finish.onclick = () => {
    bench.check(true);
    if (!bench.turn(1)) toGallery();
  };
  $("#toolbar").append(
    group("place", button({ image: "gallery", label: "Gallery", key: "Esc", onclick: toGallery })),
    group("joined", previous, next),
    group("title", name, place),
    group("joined", ...views),
    group("joined", undo, redo, reset),
    group("joined", check, finish),
  );
  zoomControls(bench.stage.view);

  return ({ card, number, total }) => {
    const state = bench.image?.state;
    name.textContent = name.title = card?.name ?? "";
    place.textContent = number ? `${number} of ${total.toLocaleString("en")}` : "";
    [previous.disabled, next.disabled] = [number <= 1, number === total];
    for (const one of views) one.ariaPressed = one.value === bench.view;
    views[2].hidden = !bench.panel.hasCutout;
    // An undo that is asked for during a change waits its turn.
    [undo.disabled, redo.disabled] = [
      !state?.can_undo && !bench.isBusy,
      !state?.can_redo && !bench.isBusy,
    ];
    reset.disabled = !state?.is_edited;
    check.ariaPressed = Boolean(state?.is_checked);
    check.disabled = finish.disabled = !state;
  };
}

function zoomControls(view) {
  const actual = () => view.zoom(1 / devicePixelRatio / view.scale);
  $("#zoom").append(
    button({ image: "minus", label: "Zoom out", key: "-", onclick: () => view.zoom(1 / 1.5) }),
    element("output"),
    button({ image: "plus", label: "Zoom in", key: "+", onclick: () => view.zoom(1.5) }),
    button({ text: "Fit", key: "F", onclick: () => view.fit() }),
    button({ text: "100%", key: "Z", onclick: actual }),
  );
}
