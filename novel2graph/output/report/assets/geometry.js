// The geometry of lines and labels. A node is {x, y, r}.

export const getDistance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
export const getClearance = (point, nodes) =>
  nodes.reduce((minimum, node) => Math.min(minimum, getDistance(point, node) - node.r), Infinity);

function sampleCurve(a, b, bend, steps) {
  return Array.from({ length: steps + 1 }, (_, step) => {
    const t = step / steps;
    const offset = 2 * bend * t * (1 - t);
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    return { x: a.x + dx * t - dy * offset, y: a.y + dy * t + dx * offset };
  });
}

/** Return the points from `a` to `b`, with the least curvature that clears the other `nodes`. */
export function routeEdge(a, b, nodes, { width, height }) {
  const others = nodes.filter((node) => node !== a && node !== b);
  let best = { cost: Infinity };
  for (const bend of [0, 0.1, -0.1, 0.2, -0.2, 0.32, -0.32, 0.45, -0.45]) {
    const points = sampleCurve(a, b, bend, 24);
    if (bend && points.some(({ x, y }) => x < 4 || y < 4 || x > width - 4 || y > height - 4))
      continue;
    const clearance = Math.min(...points.map((point) => getClearance(point, others)));
    const cost = Math.max(0, 7 - clearance) + 8 * Math.abs(bend);
    if (cost < best.cost) best = { cost, bend };
    if (clearance >= 7) break;
  }
  return sampleCurve(a, b, best.bend, Math.max(4, Math.round(getDistance(a, b) / 6)));
}

export function formatPath(points, amplitude = 0) {
  const [first, last] = [points[0], points.at(-1)];
  const length = getDistance(first, last) || 1;
  const [x, y] = [(first.y - last.y) / length, (last.x - first.x) / length];
  const coordinates = points.map((point, index) => {
    const side = index % 2 ? amplitude : -amplitude;
    return `${(point.x + x * side).toFixed(1)} ${(point.y + y * side).toFixed(1)}`;
  });
  return `M${coordinates.join("L")}`;
}

/** Return the one of `points` where a label best clears `obstacles`, and then `linePoints`. */
export function findLabelPoint(points, halfWidth, obstacles, linePoints) {
  const middle = points[points.length >> 1];
  const isNearby = (o) => getDistance(o, middle) < 3 * points.length + halfWidth + o.r;
  const nearbyObstacles = obstacles.filter(isNearby);
  const nearbyLines = linePoints.map((point) => ({ ...point, r: 0 })).filter(isNearby);
  let best = { score: -Infinity };
  for (const point of points) {
    const ends = [-1, 0, 1].map((side) => ({ x: point.x + side * halfWidth, y: point.y }));
    const [clearance, lineClearance] = [nearbyObstacles, nearbyLines].map((nodes) =>
      Math.min(12, ...ends.map((end) => getClearance(end, nodes))),
    );
    const score = clearance + lineClearance / 2 - getDistance(point, middle) / 60;
    if (score > best.score) best = { score, clearance, ...point };
  }
  return best;
}

/** Return the vertices of an arrowhead where `points` reach the boundary of `node`. */
export function computeArrowhead(points, node, size) {
  const index = Math.max(
    1,
    points.findLastIndex((point) => getDistance(point, node) > node.r + 4),
  );
  const from = points[index];
  const angle = Math.atan2(from.y - node.y, from.x - node.x);
  const getVertex = (radialDistance, offset) => [
    node.x + radialDistance * Math.cos(angle) - offset * Math.sin(angle),
    node.y + radialDistance * Math.sin(angle) + offset * Math.cos(angle),
  ];
  return [
    getVertex(node.r, 0),
    getVertex(node.r + size, size / 2),
    getVertex(node.r + size, -size / 2),
  ];
}
