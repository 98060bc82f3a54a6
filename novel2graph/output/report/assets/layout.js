// Fitting the printed page's layout to the stage. A node is {x, y, r}, in CSS pixels.

import { clamp, getSum } from "./base.js";
import { getClearance, getDistance } from "./geometry.js";

const NODE_GAP = 24;
const LABELLED_NODE_GAP = 52; // Between two nodes whose line has a label.
const STAGE_MARGIN = 6;
const MIN_RADIUS_SCALE = 0.8;
const AREA_PER_NODE_RATIO = 1.7; // The stage's least area over that of the nodes and their gaps.
const SEPARATION_STEP_COUNT = 80;

const scaleRadius = ({ r, minRadius }, scale) => Math.max(minRadius, r * scale);

/** Return the least height of a stage of `width` in which `pageNodes` have legible names. */
export function computeMinHeight(pageNodes, width) {
  const getArea = (node) => (2 * scaleRadius(node, MIN_RADIUS_SCALE) + NODE_GAP) ** 2;
  return Math.ceil((AREA_PER_NODE_RATIO * getSum(pageNodes.map(getArea))) / width);
}

/** Move `nodes` apart within `viewport`, towards the distance `getGap(a, b)` between outlines. */
export function separateNodes(nodes, { width, height }, getGap = () => NODE_GAP / 2) {
  for (let step = 0, hasMoved = true; hasMoved && step < SEPARATION_STEP_COUNT; step++) {
    hasMoved = false;
    for (const [index, a] of nodes.entries()) {
      for (const b of nodes.slice(index + 1)) {
        const overlap = a.r + b.r + getGap(a, b) - getDistance(a, b);
        if (overlap < 0.5) continue;
        hasMoved = true;
        const angle = Math.atan2(b.y - a.y, b.x - a.x);
        const [dx, dy] = [Math.cos(angle), Math.sin(angle)].map((unit) => 0.4 * overlap * unit);
        Object.assign(a, { x: a.x - dx, y: a.y - dy });
        Object.assign(b, { x: b.x + dx, y: b.y + dy });
      }
      const margin = 1.1 * a.r + STAGE_MARGIN;
      a.x = clamp(a.x, margin, width - margin);
      a.y = clamp(a.y, margin, height - margin);
    }
  }
}

/** Return `pageNodes`, from a page of `pageSize`, scaled to `viewport` and without overlaps. */
export function fitLayout(pageNodes, [pageWidth, pageHeight], viewport) {
  const [xScale, yScale] = [viewport.width / pageWidth, viewport.height / pageHeight];
  const scale = Math.min(Math.sqrt(xScale * yScale), 1.2 * Math.min(xScale, yScale));
  const nodes = pageNodes.map((node) => {
    const r = scaleRadius(node, Math.max(MIN_RADIUS_SCALE, scale));
    const margin = 1.1 * r + STAGE_MARGIN;
    const scaleCoordinate = (value, from, to) =>
      margin + clamp((value - node.r) / (from - 2 * node.r), 0, 1) * (to - 2 * margin);
    const x = scaleCoordinate(node.x, pageWidth, viewport.width);
    return { ...node, x, y: scaleCoordinate(node.y, pageHeight, viewport.height), r };
  });
  separateNodes(nodes, viewport, (a, b) =>
    a.labelledIds.has(b.id) ? LABELLED_NODE_GAP : NODE_GAP,
  );
  separateNodes(nodes, viewport);
  return nodes;
}

/** Return a node of radius `r` that is clear of `occupied` and near `neighbour`, if there is one. */
export function findFreePosition(viewport, occupied, r, neighbour) {
  let best = { score: -Infinity };
  for (let x = r + 8; x < viewport.width - r - 8; x += 14) {
    for (let y = r + 8; y < viewport.height - r - 8; y += 14) {
      const distance = neighbour ? getDistance({ x, y }, neighbour) : 0;
      const clearance = Math.min(getClearance({ x, y }, occupied), r + LABELLED_NODE_GAP);
      const score = clearance - distance / 20;
      if (score > best.score) best = { score, x, y, r };
    }
  }
  return best;
}
