// The graph of a snapshot. Its viewBox is in CSS pixels, so that font sizes are those on screen.

import { data, getElement, getMax, setChildren } from "./base.js";
import { drawEdges } from "./edges.js";
import { computeMinHeight, findFreePosition, fitLayout, separateNodes } from "./layout.js";
import { computeMinRadius, createNodeButton, updateNodeButton } from "./nodes.js";
import { buildScene } from "./scene.js";
import { getOtherEnd } from "./snapshot.js";
import { createLegend } from "./symbols.js";
import { createZoom } from "./zoom.js";

const EXTRA_NODE_RADIUS = 26;

/** Return the nodes of the printed page of `volume`, which no edit or range changes. */
function listPageNodes(volume) {
  const labelledTies = volume.ties.filter(
    (tie) => tie.isDrawn && data.kinds[tie.kinds?.[0]]?.hasLabel,
  );
  const createPageNode = (person) => {
    const [x, y, r] = person.node;
    const ties = labelledTies.filter((tie) => tie.ids.includes(person.id));
    const labelledIds = new Set(ties.flatMap((tie) => tie.ids));
    return { id: person.id, x, y, r, minRadius: computeMinRadius(person), labelledIds };
  };
  return volume.people.filter((person) => person.node).map(createPageNode);
}

export function createGraph() {
  const [stage, zoom] = [getElement("stage"), createZoom()];
  const buttons = new Map(); // By id. They persist between draws, so they animate and keep the focus.
  const extraNodes = new Map(); // By id, for the people outside the page layout.
  let viewport = {};
  let drawnNodes = new Map();

  const isFitted = () =>
    stage.clientWidth === viewport.width && stage.clientHeight === viewport.height;

  function fitViewport(index) {
    const pageNodes = listPageNodes(data.volumes[index]);
    stage.style.setProperty("--min-height", `${computeMinHeight(pageNodes, stage.clientWidth)}px`);
    viewport = { index, width: stage.clientWidth, height: stage.clientHeight };
    const nodes = fitLayout(pageNodes, data.volumes[index].pageSize, viewport);
    viewport.nodes = new Map(nodes.map((node) => [node.id, node]));
    getElement("graph").setAttribute("viewBox", `0 0 ${viewport.width} ${viewport.height}`);
    getElement("people").replaceChildren();
    buttons.clear();
    extraNodes.clear();
    zoom.reset();
  }

  function updateExtraNodes(people) {
    const extraPeople = people.filter((person) => !person.layoutId);
    for (const id of extraNodes.keys())
      if (!extraPeople.some((person) => person.id === id)) extraNodes.delete(id);
    for (const person of extraPeople.filter(({ id }) => !extraNodes.has(id))) {
      const neighbour = person.ties
        .map((tie) => viewport.nodes.get(getOtherEnd(tie, person).layoutId))
        .find(Boolean);
      const occupied = [...viewport.nodes.values(), ...extraNodes.values()];
      extraNodes.set(person.id, findFreePosition(viewport, occupied, EXTRA_NODE_RADIUS, neighbour));
    }
  }

  // Within a range, the radius is linear in mentions, but at most 5 above the layout radius.
  function positionNodes(people, range) {
    const getNode = (person) => viewport.nodes.get(person.layoutId) ?? extraNodes.get(person.id);
    const radii = [EXTRA_NODE_RADIUS, ...[...viewport.nodes.values()].map((node) => node.r)];
    const [minRadius, maxRadius] = [Math.min(...radii), getMax(radii)];
    const maxMentions = getMax(people.map((person) => person.mentions)) || 1;
    const positionNode = (person) => {
      const { x, y, r } = getNode(person);
      const rangeRadius = minRadius + ((maxRadius - minRadius) * person.mentions) / maxMentions;
      const radius = range ? Math.min(rangeRadius, r + 5) : r;
      return [person, { x, y, r: Math.max(radius, computeMinRadius(person)) }];
    };
    const nodes = new Map(people.map(positionNode));
    separateNodes([...nodes.values()], viewport);
    return nodes;
  }

  function drawNodes(snapshot, highlighted) {
    const { selection, peopleById } = snapshot;
    for (const [id, button] of buttons) {
      if (drawnNodes.has(peopleById.get(id))) continue;
      button.remove();
      buttons.delete(id);
    }
    for (const [person, node] of drawnNodes) {
      const button = buttons.get(person.id) ?? createNodeButton("graph", "person", person.id);
      updateNodeButton(button, snapshot, person, node);
      const isDimmed =
        selection && !button.classList.contains("chosen") && !highlighted.has(person);
      button.classList.toggle("dim", Boolean(isDimmed));
      if (!buttons.has(person.id)) getElement("people").append(button);
      buttons.set(person.id, button);
    }
  }

  function drawGraph(snapshot) {
    const { book, range, selection } = snapshot;
    const { people, ties } = buildScene(snapshot);
    // The legend is that of the whole book, as its height changes the stage's.
    setChildren(getElement("legend"), createLegend(snapshot.people.filter((p) => p.layoutId)));
    getElement("nobody").hidden = snapshot.people.length > 0;
    if (book.index !== viewport.index || !isFitted()) fitViewport(book.index);
    updateExtraNodes(people);
    drawnNodes = positionNodes(people, range);
    drawNodes(snapshot, drawEdges(ties, drawnNodes, viewport, selection));
  }

  /** Pan to the first of `people`, and return the top and bottom of each in the window. */
  function revealPeople(people) {
    zoom.centreOn(drawnNodes.get(people[0]));
    const matrix = getElement("scene").getScreenCTM();
    return people.map((person) => {
      const { x, y, r } = drawnNodes.get(person);
      return [y - r, y + r].map((edge) => new DOMPoint(x, edge).matrixTransform(matrix).y);
    });
  }
  return { drawGraph, isFitted, revealPeople };
}
