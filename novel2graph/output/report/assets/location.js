// The navigation state as a URL fragment: #book=2&person=ID&with=ID&chapter=10&range=window

import { data } from "./base.js";

/** Return the state in `hash`. An invalid parameter has its default. */
export function parseLocation(hash) {
  const parameters = new URLSearchParams(hash.slice(1));
  const number = Number(parameters.get("book"));
  const volume = data.volumes[number] ? number : 0;
  const chapter = data.volumes[volume].positions.map(String).indexOf(parameters.get("chapter"));
  return {
    volume,
    ids: parameters.has("person")
      ? [...new Set([parameters.get("person"), ...parameters.getAll("with").slice(0, 1)])]
      : [],
    chapter: chapter < 0 ? null : chapter,
    isWindow: parameters.get("range") === "window",
    isCorrecting: parameters.get("mode") === "correct",
  };
}

export function formatLocation({ volume, ids, chapter, isWindow, isCorrecting }) {
  const parameters = {
    book: volume || undefined,
    person: ids[0],
    with: ids[1],
    chapter: data.volumes[volume].positions[chapter],
    range: isWindow ? "window" : undefined,
    mode: isCorrecting ? "correct" : undefined,
  };
  return `#${new URLSearchParams(Object.entries(parameters).filter(([, v]) => v !== undefined))}`;
}
