// Finding people. Python's `lookup.build_search_keys` has the rules: this only compares keys.

import { computeSearchKey, data, formatCaption } from "./base.js";
import { createCombobox } from "./combobox.js";
import { createRowText } from "./lists.js";
import { getBook, navigate, selectPeople, state } from "./store.js";
import { createCharacterIcon } from "./symbols.js";
import { describePerson } from "./wording.js";

/** Return those of `people` that `query` matches, best first, as `lookup.rank_matches` does. */
export function findMatches(people, query) {
  const queryKey = computeSearchKey(query);
  const getRank = ({ keys }) => {
    const rank = keys.findIndex((rankKeys) => rankKeys.includes(queryKey));
    return rank < 0 ? keys.length : rank;
  };
  return people
    .filter(({ keys }) => queryKey && keys.flat().some((key) => key.startsWith(queryKey)))
    .sort((a, b) => getRank(a) - getRank(b));
}

/** Return the visible people of the whole report, who have the search keys: this book's first. */
export function listAllPeople({ peopleById }) {
  const getMentions = (person) => peopleById.get(person.id)?.whole.mentions ?? 0;
  return [...getBook(0).people.values()]
    .filter((person) => !person.isHidden)
    .sort((a, b) => getMentions(b) - getMentions(a));
}

const findVolumeIndex = (id) =>
  data.volumes.findIndex((_, index) => index > 0 && getBook(index).people.has(id));

/** Return the icon, name and description of `match`, or its book if the snapshot lacks them. */
export function createMatchContent(snapshot, match) {
  const person = snapshot.peopleById.get(match.id);
  if (person)
    return [
      createCharacterIcon(person),
      createRowText(person.name, describePerson(snapshot, person)),
    ];
  const book = match.bookTitle ?? data.volumes[findVolumeIndex(match.id)].title;
  const detail = [formatCaption("in_book", { book }), match.description].filter(Boolean);
  return [createCharacterIcon(match), createRowText(match.name, detail.join(" · "))];
}

function openPerson({ id }) {
  if (getBook(state.volume).people.has(id)) selectPeople({ id });
  else navigate({ volume: findVolumeIndex(id), ids: [id], chapter: null, isWindow: false });
}

/** Return the search box. `getSnapshot` returns the snapshot on screen. */
export function createSearch(getSnapshot) {
  function findOptions(query) {
    const snapshot = getSnapshot();
    // The people of earlier books, which this report lacks, are listed but cannot be opened.
    return findMatches([...listAllPeople(snapshot), ...data.earlierPeople], query).map((match) => ({
      content: createMatchContent(snapshot, match),
      onSelect: !match.bookTitle && (() => openPerson(match)),
    }));
  }
  return createCombobox("search", "matches", formatCaption("search"), findOptions);
}
