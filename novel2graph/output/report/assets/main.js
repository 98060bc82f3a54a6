// The entry point: draws every view from each snapshot of the store.

import { getElement } from "./base.js";
import { drawPresenceChart } from "./charts.js";
import { capturePosition, createFocusManager } from "./focus.js";
import { createGraph } from "./graph.js";
import { drawHeader, startHeader } from "./header.js";
import { drawPanel } from "./panel.js";
import { createSearch } from "./search.js";
import { selectPeople, startStore } from "./store.js";
import { createTimeline } from "./timeline.js";
import { drawToolbar, startToolbar } from "./toolbar.js";
import { createTrees } from "./trees.js";

const graphView = createGraph();
const drawTimeline = createTimeline();
const drawTrees = createTrees();
const updateFocus = createFocusManager(graphView.revealPeople);
let currentSnapshot = null;

function drawReport(snapshot, { isTyping }) {
  const position = capturePosition();
  currentSnapshot = snapshot;
  drawHeader(snapshot);
  drawToolbar();
  drawTimeline(snapshot);
  graphView.drawGraph(snapshot);
  drawPanel(snapshot, isTyping);
  drawPresenceChart(snapshot);
  drawTrees(snapshot);
  updateFocus(snapshot, position);
}

await document.fonts.load('1em "Novel2graph Inter"'); // Names are measured to fit their shapes.
startHeader();
startToolbar();
getElement("search-box").append(createSearch(() => currentSnapshot));
startStore(drawReport);
getElement("graph").addEventListener("click", (event) => {
  if (event.target.id === "graph") selectPeople();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) selectPeople();
});
// The next frame, since drawing may change the height of the stage again.
new ResizeObserver(() =>
  requestAnimationFrame(() => graphView.isFitted() || graphView.drawGraph(currentSnapshot)),
).observe(getElement("stage"));
