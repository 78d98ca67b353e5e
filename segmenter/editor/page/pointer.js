// From the pointer to zooming, panning, and the current tool's gestures.

import { isTyping } from "../../batch/page/dom.js";

const DRAG = 5; // CSS pixels, within which it is still a click
const MOST_POINTS = 10_000;

// A gesture has the `path` in image pixels, `isDrag`, `isShift`, and `isOther` for the right button or Alt.
export function followPointer(stage, { pans, onMove, onEnd }) {
  const { root, view } = stage;
  let [held, isSpaceDown] = [null, false];
  const placeOf = ({ clientX, clientY }) => {
    const { left, top } = root.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const gestureOf = (now) => (now && !now.pans ? now.gesture : null);

  root.onpointerdown = (event) => {
    if (held) return;
    root.setPointerCapture(event.pointerId);
    const start = placeOf(event);
    const isOther = event.button === 2 || event.altKey || event.ctrlKey;
    const gesture = {
      path: [view.toImage(start)],
      isDrag: false,
      isOther,
      isShift: event.shiftKey,
    };
    const isPanOnly = isSpaceDown || event.button === 1;
    held = {
      start,
      last: start,
      gesture,
      isPanOnly,
      pans: isPanOnly || event.button === 2 || pans(),
    };
    onMove(gesture.path[0], gestureOf(held));
  };
  root.onpointermove = (event) => {
    if (!event.isPrimary) return;
    const place = placeOf(event);
    if (held) {
      const { start, last, gesture } = held;
      gesture.isDrag ||= Math.hypot(place[0] - start[0], place[1] - start[1]) > DRAG;
      if (held.pans && gesture.isDrag) {
        view.pan(place[0] - last[0], place[1] - last[1]);
        held.last = place;
      } else if (gesture.path.length < MOST_POINTS) gesture.path.push(view.toImage(place));
    }
    onMove(view.toImage(place), gestureOf(held));
  };
  root.onpointerup = (event) => {
    if (!held || !event.isPrimary) return;
    const { gesture, isPanOnly } = held;
    const hasPanned = isPanOnly || (held.pans && gesture.isDrag);
    held = null;
    onMove(view.toImage(placeOf(event)), null);
    if (!hasPanned) onEnd(gesture);
  };
  root.onpointercancel = root.onpointerleave = () => {
    held = null;
    onMove(null, null);
  };
  root.oncontextmenu = (event) => event.preventDefault();

  const zoom = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    view.zoom(Math.exp(-Math.min(Math.max(pixels, -200), 200) / 400), placeOf(event));
  };
  root.addEventListener("wheel", zoom, { passive: false });

  for (const type of ["keydown", "keyup", "blur"]) {
    addEventListener(type, (event) => {
      if (type !== "blur" && (event.key !== " " || isTyping(event))) return;
      isSpaceDown = type === "keydown";
      root.classList.toggle("panning", isSpaceDown);
    });
  }
}
