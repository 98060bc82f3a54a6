// Charts by chapter: people's mentions, and a tie's sentiment and weight.

import {
  clamp,
  createButton,
  createHtml,
  createSvg,
  formatCaption,
  getElement,
  getMax,
  setChildren,
} from "./base.js";
import { isInRange, isReached } from "./snapshot.js";
import { navigate, selectPeople } from "./store.js";
import { createCharacterIcon, getColourAttributes } from "./symbols.js";

const MAX_PRESENCE_ROW_COUNT = 30;
const BAR_SNAP_DISTANCE = 12; // In pixels, since a bar may be thinner than one.

/** Return a chart, one unit wide per chapter. A click selects that chapter and `people`. */
function createStrip({ book, range }, people, { className, top, height, label, bars }, ...shapes) {
  const chapterCount = book.chapters.length;
  const findChapter = (event) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const position = ((event.clientX - left) / width) * chapterCount;
    const getGap = (chapter) => (Math.abs(chapter + 0.5 - position) * width) / chapterCount;
    const [nearest] = bars.map(([chapter]) => chapter).sort((a, b) => getGap(a) - getGap(b));
    const isNearBar = getGap(nearest) <= BAR_SNAP_DISTANCE;
    return isNearBar ? nearest : clamp(Math.floor(position), 0, chapterCount - 1);
  };
  const ids = people.map((person) => person.id);
  const tooltip = createSvg("title");
  const attributes = {
    class: `strip ${className}`,
    viewBox: `0 ${top} ${chapterCount} ${height}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": label,
    click: (event) => navigate({ ids, chapter: findChapter(event), isWindow: true }),
    pointermove: (event) => {
      tooltip.textContent = book.chapters[findChapter(event)];
    },
  };
  const marker =
    range && createSvg("rect", { class: "current", x: range[1], y: top, width: 1, height });
  return createSvg("svg", attributes, tooltip, marker, shapes);
}

/** Return a path for each colour of `bars`, which are [chapter, from, to, sentiment]. */
function createBars({ book, range }, bars) {
  const width = Math.min(0.84, book.chapters.length / 12);
  const formatBar = ([chapter, from, to]) =>
    `M${chapter + 0.5 - width / 2} ${from.toFixed(3)}h${width}V${to.toFixed(3)}h${-width}z`;
  const getClassName = ([chapter, , , sentiment]) =>
    isInRange(chapter, range) ? getColourAttributes(sentiment, "bar").class : "bar outside";
  return [...Map.groupBy(bars, getClassName)].map(([className, group]) =>
    createSvg("path", { class: className, d: group.map(formatBar).join("") }),
  );
}

const createBaseline = (book, y) =>
  createSvg("path", { class: "zero", d: `M0 ${y}H${book.chapters.length}` });

// The ticks have the numbers that --up-to and the URL use.
function createAxis({ chapters, positions }) {
  const count = chapters.length;
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500].find((size) => count / size <= 8) ?? count;
  const createTick = (position, index) =>
    (position === 1 || position % step === 0) &&
    createHtml("span", { style: `left:${(100 * (index + 0.5)) / count}%` }, String(position));
  return createHtml("div", { class: "axis", "aria-hidden": true }, positions.map(createTick));
}

// Titles fit only under a few chapters, or the books of a series.
function createTitles({ chapters }) {
  const createTitle = (title) => createHtml("span", { title }, title);
  return chapters.length <= 8 && createHtml("div", { class: "titled" }, chapters.map(createTitle));
}

function createPresenceStrip(snapshot, person, maxCount) {
  const bars = person.presence.map(([chapter, count]) => {
    const height = Math.max(0.08, Math.sqrt(count / maxCount));
    return [chapter, (1 - height) / 2, (1 + height) / 2, person.sentiment];
  });
  const label = `${formatCaption("presence")}: ${person.name}`;
  return createStrip(
    snapshot,
    [person],
    { className: "bars", top: 0, height: 1, label, bars },
    createBaseline(snapshot.book, 0.5),
    createBars(snapshot, bars),
  );
}

const getMaxPresence = (people) => getMax(people.flatMap((p) => p.presence.map((row) => row[1])));

export function createPersonChart(snapshot, person) {
  const strip = createPresenceStrip(snapshot, person, getMaxPresence([person]));
  return createHtml("div", { class: "chart" }, strip, createAxis(snapshot.book));
}

// Someone who has not appeared keeps an empty row, so that a click does not move the other rows.
export function drawPresenceChart(snapshot) {
  const { book } = snapshot;
  const people = snapshot.people
    .toSorted((a, b) => b.whole.mentions - a.whole.mentions || a.id.localeCompare(b.id))
    .slice(0, MAX_PRESENCE_ROW_COUNT);
  const maxCount = getMaxPresence(people);
  const createRow = (person) =>
    person.hasAppeared
      ? [
          createButton(
            "name",
            `presence:${person.id}`,
            () => selectPeople(person),
            createCharacterIcon(person),
            createHtml("span", {}, person.name),
          ),
          createPresenceStrip(snapshot, person, maxCount),
        ]
      : createHtml("div", { class: "empty" });
  getElement("presence-card").hidden = book.chapters.length < 2 || !people.length;
  setChildren(getElement("presence"), people.map(createRow), createAxis(book), createTitles(book));
}

// A weighted running mean, as single chapters are noisy.
function computeTrend(book, scored) {
  const bandwidth = Math.max(0.6, book.chapters.length / 20);
  return scored.map(([chapter]) => {
    let [weightedSum, totalWeight] = [0, 0];
    for (const [other, weight, sentiment] of scored) {
      const kernelWeight =
        Math.sqrt(weight || 1) * Math.exp(-(((other - chapter) / bandwidth) ** 2) / 2);
      weightedSum += kernelWeight * sentiment;
      totalWeight += kernelWeight;
    }
    return [chapter + 0.5, -weightedSum / totalWeight];
  });
}

export function createTieChart(snapshot, tie) {
  const { book, range } = snapshot;
  const scored = tie.episodes.filter((row) => row[2] !== null && isReached(row[0], range));
  const sentimentBars = scored.map(([chapter, , value]) => [chapter, 0, -value || -0.02, value]);
  const maxWeight = getMax(tie.episodes.map((row) => row[1])) || 1;
  const weightBars = tie.episodes.map(([chapter, weight]) => [
    chapter,
    1,
    1 - weight / maxWeight,
    0,
  ]);
  const createCaption = (key) => createHtml("p", { class: "caption" }, formatCaption(key));
  return createHtml(
    "div",
    { class: "chart" },
    scored.length && [
      createCaption("warm"),
      createStrip(
        snapshot,
        tie.ends,
        {
          className: "feelings",
          top: -1,
          height: 2,
          label: formatCaption("over_time"),
          bars: sentimentBars,
        },
        createBars(snapshot, sentimentBars),
        createBaseline(book, 0),
        createSvg("polyline", { class: "trend", points: computeTrend(book, scored).join(" ") }),
      ),
      createCaption("hostile"),
    ],
    createStrip(
      snapshot,
      tie.ends,
      {
        className: "meetings",
        top: 0,
        height: 1,
        label: formatCaption("together"),
        bars: weightBars,
      },
      createBars(snapshot, weightBars),
    ),
    createAxis(book),
    createCaption("together"),
  );
}
