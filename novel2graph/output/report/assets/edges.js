// The lines of the graph and their labels.

import { createSvg, data, getElement, getMax, setChildren } from "./base.js";
import { computeArrowhead, findLabelPoint, formatPath, routeEdge } from "./geometry.js";
import { MIN_FONT_SIZE, measureText } from "./nodes.js";
import { selectPeople } from "./store.js";
import { getColourAttributes, getPolarity } from "./symbols.js";
import { getTieLabel, isFamily } from "./wording.js";

const MIN_LABEL_CLEARANCE = -3; // A label that overlaps more is omitted, unless it is required.

function createEdgeShape({ tie, points, strokeWidth, isHighlighted }, targetNode) {
  const isZigzag = getPolarity(tie.sentiment) === "negative" && !isFamily(tie);
  const d = formatPath(points, isZigzag ? 1.1 + 0.2 * strokeWidth : 0);
  const dashes = isFamily(tie) ? `${6 + 0.7 * strokeWidth} ${4 + 0.4 * strokeWidth}` : null;
  const arrowhead =
    data.kinds[tie.kinds[0]]?.isDirected &&
    computeArrowhead(points, targetNode, 7 + 1.6 * strokeWidth).join(" ");
  return createSvg(
    "g",
    {
      ...getColourAttributes(tie.sentiment, isHighlighted ? "tie" : "tie dim"),
      click: () => selectPeople(...tie.ends),
    },
    createSvg("title", {}, tie.ends.map((person) => person.name).join(" – ")),
    createSvg("path", { class: "target", d: formatPath(points) }),
    createSvg("path", {
      class: "line",
      d,
      "stroke-width": strokeWidth,
      "stroke-dasharray": dashes,
    }),
    arrowhead && createSvg("polygon", { points: arrowhead }),
  );
}

/** Return the label of `edge`, which is appended to `obstacles`, or null if it does not fit. */
function createEdgeLabel(edge, edges, obstacles) {
  const { tie, points, isRequired } = edge;
  const isStrained = isFamily(tie) && getPolarity(tie.sentiment) === "negative";
  const label = getTieLabel(tie) + (isStrained ? " (−)" : "");
  const halfWidth = (MIN_FONT_SIZE * measureText(label)) / 2 + 3;
  const linePoints = edges.filter((other) => other !== edge).flatMap((other) => other.points);
  const { x, y, clearance } = findLabelPoint(points, halfWidth, obstacles, linePoints);
  if (clearance < MIN_LABEL_CLEARANCE && !isRequired) return null;
  obstacles.push(...[-0.7, 0, 0.7].map((side) => ({ x: x + side * halfWidth, y, r: 14 })));
  return createSvg(
    "g",
    { class: "label", transform: `translate(${x} ${y})`, click: () => selectPeople(...tie.ends) },
    createSvg("rect", { x: -halfWidth, y: -7, width: 2 * halfWidth, height: 14, rx: 7 }),
    createSvg("text", { y: 3.8, "font-size": MIN_FONT_SIZE }, label),
  );
}

/** Draw `ties` between `nodes`, which are by person. Return the people of the highlighted ones. */
export function drawEdges(ties, nodes, viewport, selection) {
  const allNodes = [...nodes.values()];
  const maxWeight = getMax(ties.map((tie) => tie.weight)) || 1;
  const edges = ties.map((tie) => ({
    tie,
    points: routeEdge(...tie.ends.map((person) => nodes.get(person)), allNodes, viewport),
    strokeWidth: 1.3 + (6.5 * tie.weight) / maxWeight,
    isHighlighted: !selection || tie === selection || tie.ends.includes(selection),
    isRequired: tie.isPinned || tie === selection,
  }));
  const highlighted = edges.filter((edge) => edge.isHighlighted);
  const labelled = highlighted.filter((edge) => getTieLabel(edge.tie));
  setChildren(
    getElement("ties"),
    edges.toReversed().map((edge) => createEdgeShape(edge, nodes.get(edge.tie.ends[1]))),
  );
  setChildren(
    getElement("labels"),
    labelled.map((edge) => createEdgeLabel(edge, highlighted, allNodes)),
  );
  return new Set(highlighted.flatMap((edge) => edge.tie.ends));
}
