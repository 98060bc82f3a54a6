// The family trees. Python lays out their lines, and the people are drawn from the snapshot.

import { createHtml, createNote, createSvg, data, getElement, setChildren } from "./base.js";
import { createPersonRow } from "./lists.js";
import { createNodeButton, updateNodeButton } from "./nodes.js";

const TREE_SCALE = 1.25; // CSS pixels per point.

/** Return the family relations of `ties` that involve `ids`, as a string for comparison. */
function serialiseFamily(ties, ids) {
  const serialiseTie = (tie) =>
    (tie.kinds ?? [])
      .filter((kind) => data.kinds[kind].isFamily)
      .map((kind) => [kind, data.kinds[kind].isDirected ? tie.ids : tie.ids.toSorted()].join());
  const relevant = ties.filter((tie) => tie.kinds?.length && tie.ids.some((id) => ids.has(id)));
  return relevant.flatMap(serialiseTie).sort().join("\n");
}

function createTreeView(volume, { svg: markup, size, nodes }) {
  const [width, height] = size.map((length) => Math.round(TREE_SCALE * length));
  const canvas = createHtml("div", {
    class: "canvas",
    style: `width:${width}px;height:${height}px`,
  });
  canvas.innerHTML = markup; // Lines and their labels, which the SVG writer escaped.
  const peopleLayer = canvas.appendChild(createSvg("svg"));
  const scroller = createHtml("div", { class: "scroll" }, canvas);
  const scrollHint = createNote("scroll_hint");
  const memberList = createHtml("div");
  const ids = new Set(nodes.map(([id]) => id));
  const laidOutFamily = serialiseFamily(volume.ties, ids);
  new ResizeObserver(() => {
    scrollHint.style.visibility = scroller.scrollWidth > scroller.clientWidth ? "" : "hidden";
    scroller.scrollLeft = TREE_SCALE * nodes[0][1] - scroller.clientWidth / 2;
  }).observe(scroller);

  function createTreeNode(snapshot, [id, ...lengths]) {
    const [x, y, r] = lengths.map((length) => TREE_SCALE * length);
    const person = snapshot.peopleById.get(id);
    if (!person.hasAppeared) return createSvg("circle", { class: "vacant", cx: x, cy: y, r });
    const button = createNodeButton("tree", "character", id);
    updateNodeButton(button, snapshot, person, { x, y, r });
    return button;
  }

  // The lines of a family whose relations were edited would be false, so a list replaces them.
  function drawTree(snapshot, visibleTies) {
    const members = [...ids].map((id) => snapshot.peopleById.get(id)).filter(Boolean);
    const isStale =
      members.length < ids.size || serialiseFamily(visibleTies, ids) !== laidOutFamily;
    const appeared = members.filter((person) => person.hasAppeared);
    const createRows = () => appeared.map((person) => createPersonRow(snapshot, person, "family"));
    element.hidden = appeared.length < 2;
    scroller.hidden = scrollHint.hidden = isStale;
    setChildren(peopleLayer, !isStale && nodes.map((node) => createTreeNode(snapshot, node)));
    setChildren(
      memberList,
      isStale && [createNote("tree_edited"), createHtml("ul", { class: "list" }, createRows())],
    );
  }
  const element = createHtml("div", { class: "tree" }, scroller, scrollHint, memberList);
  return { element, drawTree };
}

export function createTrees() {
  let [index, treeViews] = [null, []];
  return function drawTrees(snapshot) {
    const { book, peopleById } = snapshot;
    if (book.index !== index) {
      index = book.index;
      treeViews = book.trees.map((tree) => createTreeView(data.volumes[index], tree));
      setChildren(
        getElement("trees"),
        treeViews.map((view) => view.element),
      );
    }
    const visibleTies = [...book.ties.values()].filter(
      (tie) => tie.kinds.length && !tie.isHidden && tie.ids.every((id) => peopleById.has(id)),
    );
    for (const view of treeViews) view.drawTree(snapshot, visibleTies);
    getElement("family-card").hidden = treeViews.every((view) => view.element.hidden);
    getElement("trees-range-note").hidden = !snapshot.range;
  };
}
