// The symbols for characters and sentiments, matching the printed page.

import { createHtml, createSvg, data, formatCaption } from "./base.js";

export function getPolarity(sentiment) {
  if (sentiment === null || Math.abs(sentiment) < data.minPolarSentiment) return "unclear";
  return sentiment > 0 ? "positive" : "negative";
}

/** Return the class and style that colour an element and its descendants by `sentiment`. */
export function getColourAttributes(sentiment, className = "") {
  const strength = getPolarity(sentiment) === "unclear" ? 0 : Math.abs(sentiment);
  return { class: `${className} ${getPolarity(sentiment)}`, style: `--strength:${strength}` };
}

export function createOutline(gender, r, className = "body") {
  if (gender === "female") return createSvg("circle", { class: className, r });
  if (gender === "male") {
    const [x, width] = [-0.9 * r, 1.8 * r];
    const rx = Math.min(12, r * 0.3);
    return createSvg("rect", { class: className, x, y: x, width, height: width, rx });
  }
  const [vertexCount, scale] = gender === "nonbinary" ? [4, 1.2] : [6, 1.1];
  const getVertex = (_, n) =>
    [Math.cos, Math.sin].map((f) => scale * r * f((2 * n * Math.PI) / vertexCount));
  return createSvg("polygon", {
    class: className,
    points: Array.from({ length: vertexCount }, getVertex).join(" "),
  });
}

export function createSignBadge(sentiment, x, y) {
  if (getPolarity(sentiment) === "unclear") return null;
  const d = sentiment > 0 ? "M-2.5 0h5M0-2.5v5" : "M-2.5 0h5";
  const attributes = { class: "sign", transform: `translate(${x} ${y}) scale(1.2)` };
  return createSvg("g", attributes, createSvg("circle", { r: 4.8 }), createSvg("path", { d }));
}

export function createStarBadge(x, y) {
  const d = "M0-6.5 1.7-2.2 6.2-2 2.7.9 3.8 5.3 0 2.8-3.8 5.3-2.7.9-6.2-2-1.7-2.2z";
  return createSvg("path", { class: "star", d, transform: `translate(${x} ${y}) scale(1.2)` });
}

function createIcon(attributes, ...shapes) {
  return createSvg("svg", { viewBox: "-8 -8 16 16", "aria-hidden": true, ...attributes }, shapes);
}

/** Return the list icon of `person`. */
export function createCharacterIcon(person) {
  const sign = { positive: "M-3 0h6M0-3v6", negative: "M-3 0h6" }[getPolarity(person.sentiment)];
  const shapes = [
    createOutline(person.gender, 6.6),
    sign && createSvg("path", { class: "mark", d: sign }),
  ];
  return createIcon(getColourAttributes(person.sentiment, "mini"), shapes);
}

export function createLineSample(sentiment, isDashed = false) {
  const isHostile = getPolarity(sentiment) === "negative" && !isDashed;
  const d = isHostile ? "M-12 0l2-2 4 4 4-4 4 4 4-4 4 4 2-2" : "M-12 0h24";
  const line = createSvg("path", {
    class: isDashed ? "line family" : "line",
    d,
    "stroke-width": 2,
  });
  return createIcon(
    { ...getColourAttributes(sentiment, "mini wide"), viewBox: "-12 -8 24 16" },
    line,
  );
}

export function createLegend(people) {
  const createPlainIcon = (...shapes) => createIcon({ class: "mini plain" }, shapes);
  const entries = [
    ["positive", createIcon(getColourAttributes(1, "mini"), createSignBadge(1, 0, 0))],
    ["negative", createIcon(getColourAttributes(-1, "mini"), createSignBadge(-1, 0, 0))],
    ["unclear", createIcon(getColourAttributes(0, "mini"), createOutline("female", 5))],
    ["female", createPlainIcon(createOutline("female", 5))],
    ["male", createPlainIcon(createOutline("male", 5))],
    ...["nonbinary", "unknown"]
      .filter((gender) => people.some((p) => p.gender === gender))
      .map((gender) => [gender, createPlainIcon(createOutline(gender, 5))]),
    people.some((p) => p.isNarrator) && [
      "narrator",
      createPlainIcon([7, 4].map((r) => createOutline("female", r))),
    ],
    people.some((p) => p.isNewcomer) && ["newcomer", createPlainIcon(createStarBadge(0, 0))],
    ["warm", createLineSample(1)],
    ["hostile", createLineSample(-1)],
    ["family", createLineSample(0, true)],
    ["scales", null],
  ];
  return entries
    .filter(Boolean)
    .map(([key, symbol]) => createHtml("li", {}, symbol, formatCaption(key)));
}
