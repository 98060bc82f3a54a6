// Selection of the people and ties of a snapshot that the graph draws.

const MAX_EXTRA_NODE_COUNT = 3; // People outside the page layout, added while they lead a range.
const MAX_SELECTION_TIE_COUNT = 8;

function selectScenePeople({ people, ties, range, selection }) {
  const leaders = range ? people.slice(0, 6).filter((person) => person.mentions > 2) : [];
  return new Set([
    ...people.filter((person) => person.hasAppeared && (person.layoutId || person.isSplitOff)),
    ...leaders.filter((person) => !person.layoutId).slice(0, MAX_EXTRA_NODE_COUNT),
    ...(selection ? (selection.ends ?? [selection]) : []),
    // The page layout already has the people of the ties that the result pins, within --top.
    ...ties.filter((tie) => tie.isPinned && !tie.wasPinned).flatMap((tie) => tie.ends),
  ]);
}

// Keep the printed page's ties, the selection's, and within a range each person's strongest.
function selectSceneTies({ ties, range, selection }, people) {
  const connected = new Set();
  let selectionTieCount = 0;
  return ties
    .filter((tie) => tie.ends.every((person) => people.has(person)))
    .filter((tie) => tie.isPinned || tie.ends.every((person) => person.mentions > 0) || !range)
    .filter((tie, rank) => {
      const isStrongest = tie.ends.some((p) => !connected.has(p) && (range || p.isSplitOff));
      for (const person of tie.ends) connected.add(person);
      if (tie.ends.includes(selection) && selectionTieCount++ < MAX_SELECTION_TIE_COUNT)
        return true;
      return tie.isDrawn || tie.isPinned || tie === selection || isStrongest || (range && rank < 5);
    });
}

export function buildScene(snapshot) {
  const people = selectScenePeople(snapshot);
  return { people: [...people], ties: selectSceneTies(snapshot, people) };
}
