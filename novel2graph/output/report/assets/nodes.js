// The shape of a person, with their name at a legible size. Lengths are in CSS pixels.

import { clamp, createSvg, formatCaption, getButtonAttributes, getMax } from "./base.js";
import { selectPeople } from "./store.js";
import {
  createOutline,
  createSignBadge,
  createStarBadge,
  getColourAttributes,
  getPolarity,
} from "./symbols.js";
import { describePerson } from "./wording.js";

export const MIN_FONT_SIZE = 11;
const LINE_HEIGHT = 1.15;
const MAX_NAME_LENGTH = 44;
const MAX_NAME_RADIUS = 38; // A longer name overflows its shape.
const NARRATOR_RING_WIDTH = 3;
const measureContext = document.createElement("canvas").getContext("2d");
measureContext.font = `100px ${getComputedStyle(document.body).fontFamily}`;
const wrappedNames = new Map();

/** Return the width of `text` in ems. */
export const measureText = (text) => measureContext.measureText(text).width / 100;

const getRowOffset = (lines, row) => LINE_HEIGHT * (row - (lines.length - 1) / 2);

function listLineBreaks(segments, maxLineCount) {
  const breakAt = (index) =>
    listLineBreaks(segments.slice(index), maxLineCount - 1).map((lines) => [
      segments.slice(0, index).join("").trim(),
      ...lines,
    ]);
  const indices = maxLineCount > 1 ? [...segments.keys()].slice(1) : [];
  return [[segments.join("").trim()], ...indices.flatMap(breakAt)];
}

/** Return `name` as the `lines` that fit the smallest circle, and its `radius` in ems. */
function wrapName(name) {
  if (wrappedNames.has(name)) return wrappedNames.get(name);
  const characters = [...name];
  const text =
    characters.length > MAX_NAME_LENGTH
      ? `${characters.slice(0, MAX_NAME_LENGTH - 1).join("")}…`
      : name;
  const segments = characters.length < 4 ? [text] : text.split(/(?<=[ -]|\p{Script=Han})/u);
  const candidates = listLineBreaks(segments, 3).map((lines) => {
    const getExtent = (line, row) =>
      Math.hypot(measureText(line) / 2, Math.abs(getRowOffset(lines, row)) + 0.35);
    const radius = getMax(lines.map(getExtent));
    return { lines, radius, cost: radius + 0.3 * lines.length };
  });
  wrappedNames.set(name, candidates.sort((a, b) => a.cost - b.cost)[0]);
  return wrappedNames.get(name);
}

/** Return the least radius at which the shape of `person` holds their name. */
export function computeMinRadius(person) {
  const radius =
    (MIN_FONT_SIZE * wrapName(person.name).radius + 2) / (person.gender === "male" ? 0.93 : 1);
  return clamp(radius, 20, MAX_NAME_RADIUS) + (person.isNarrator ? NARRATOR_RING_WIDTH : 0);
}

function createNameLines(name, r) {
  const { lines, radius } = wrapName(name);
  const size = Math.max(MIN_FONT_SIZE, Math.min((0.92 * r - 2) / radius, 5.5 + 0.22 * r));
  const createLine = (line, row) =>
    createSvg("text", { y: (getRowOffset(lines, row) + 0.36) * size, "font-size": size }, line);
  return lines.map(createLine);
}

/** Return the shape of `person` with radius `r`, centred on the origin. */
export function createNodeShape(person, r) {
  const innerRadius = person.isNarrator ? r - NARRATOR_RING_WIDTH : r;
  const corner = innerRadius * (person.gender === "male" ? 0.82 : 0.75);
  return createSvg(
    "g",
    getColourAttributes(person.sentiment),
    createOutline(person.gender, r + 5, "halo"),
    person.isNarrator && createOutline(person.gender, r, "ring"),
    createOutline(person.gender, innerRadius),
    createNameLines(person.name, innerRadius),
    createSignBadge(person.sentiment, corner, -corner),
    person.isNewcomer && createStarBadge(-corner, -corner),
  );
}

/** Return an empty button for the person `id`, in the view `viewName`. */
export function createNodeButton(viewName, className, id) {
  const attributes = getButtonAttributes(`${viewName}:${id}`, () => selectPeople({ id }));
  return createSvg("g", { class: className, ...attributes });
}

/** Draw `person` in `button` at `node`, which is {x, y, r}. */
export function updateNodeButton(button, snapshot, person, { x, y, r }) {
  const polarity = formatCaption(getPolarity(person.sentiment));
  const label = [person.name, describePerson(snapshot, person), polarity].filter(Boolean);
  button.setAttribute("aria-label", label.join(". "));
  button.style.transform = `translate(${x}px, ${y}px)`;
  button.classList.toggle("absent", snapshot.range !== null && !person.mentions);
  button.classList.toggle(
    "chosen",
    (snapshot.selection?.ends ?? [snapshot.selection]).includes(person),
  );
  button.replaceChildren(createNodeShape(person, r));
}
