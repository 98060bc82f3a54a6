// Zooming and panning the graph by buttons, keys, wheel, drag and pinch.

import { clamp, getElement } from "./base.js";

const MAX_SCALE = 8;

export function createZoom() {
  const graph = getElement("graph");
  const view = { x: 0, y: 0, scale: 1 };
  const pointers = new Map();
  let dragDistance = 0;

  // `anchor` and `translation` are in viewBox units.
  function transformView(factor, anchor = null, translation = { x: 0, y: 0 }) {
    const { width, height } = graph.viewBox.baseVal;
    const fixed = anchor ?? { x: width / 2, y: height / 2 };
    const scale = clamp(view.scale * factor, 1, MAX_SCALE);
    const getScaledOffset = (axis) =>
      fixed[axis] - ((fixed[axis] - view[axis]) * scale) / view.scale;
    view.x = clamp(getScaledOffset("x") + translation.x, width * (1 - scale), 0);
    view.y = clamp(getScaledOffset("y") + translation.y, height * (1 - scale), 0);
    view.scale = scale;
    getElement("scene").setAttribute("transform", `translate(${view.x} ${view.y}) scale(${scale})`);
    graph.classList.toggle("zoomed", scale > 1);
  }

  const getEventPoint = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(graph.getScreenCTM().inverse());
  const reset = () => transformView(0);

  function handlePointerMove(event) {
    const previous = pointers.get(event.pointerId);
    if (!previous) return;
    const current = getEventPoint(event);
    pointers.set(event.pointerId, current);
    const other = [...pointers.values()].find((pointer) => pointer !== current);
    const translation = { x: current.x - previous.x, y: current.y - previous.y };
    const getPinchDistance = (point) => Math.hypot(point.x - other.x, point.y - other.y) || 1;
    dragDistance += Math.hypot(translation.x, translation.y);
    if (other) transformView(getPinchDistance(current) / getPinchDistance(previous), other);
    else transformView(1, null, translation);
  }

  function handleKeydown(event) {
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4, 0: 0 }[event.key];
    const arrows = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
    const [x, y] = (view.scale > 1 && arrows[event.key]) || [0, 0];
    if (event.ctrlKey || event.metaKey || (factor === undefined && !x && !y)) return;
    event.preventDefault();
    transformView(factor ?? 1, null, { x: 50 * x, y: 50 * y });
  }

  // A plain wheel scrolls the page, until the reader has zoomed in.
  function handleWheel(event) {
    if (!event.ctrlKey && !event.metaKey && view.scale === 1) return;
    event.preventDefault();
    transformView(Math.exp(-clamp(event.deltaY, -40, 40) / 160), getEventPoint(event));
  }

  graph.addEventListener("pointerdown", (event) => {
    pointers.set(event.pointerId, getEventPoint(event));
    dragDistance = 0;
  });
  addEventListener("pointermove", handlePointerMove);
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  // The end of a drag is not a click.
  graph.addEventListener("click", (event) => dragDistance > 8 && event.stopPropagation(), true);
  graph.addEventListener("dblclick", (event) => transformView(2, getEventPoint(event)));
  graph.addEventListener("wheel", handleWheel, { passive: false });
  graph.addEventListener("keydown", handleKeydown);
  getElement("zoom-in").addEventListener("click", () => transformView(1.5));
  getElement("zoom-out").addEventListener("click", () => transformView(1 / 1.5));
  getElement("zoom-reset").addEventListener("click", reset);

  function centreOn(node) {
    const { width, height } = graph.viewBox.baseVal;
    const getOffset = (axis, length) => length / 2 - node[axis] * view.scale - view[axis];
    transformView(1, null, { x: getOffset("x", width), y: getOffset("y", height) });
  }
  return { reset, centreOn };
}
