// The list of the user's edits, each of which can be removed.

import {
  createButton,
  createHtml,
  createNote,
  createSection,
  data,
  formatCaption,
} from "./base.js";
import { commitEdits, draft, getBook } from "./store.js";
import { describeTieSentiment, formatRole, getRoleNoun } from "./wording.js";

function describeLabelEdit({ key, value }, { name: person }) {
  const text = key === "gender" || key === "sentiment" ? formatCaption(value) : value;
  const caption = ["rename", "hide"].includes(key) ? `change_${key}` : "change_label";
  return formatCaption(caption, {
    name: key === "rename" ? person.references[0] : person.name,
    text,
  });
}

function describeTieEdit({ key, value }, { between: [source, target] }) {
  if (key === "kinds" && value.length) {
    const roles = value.map((kind) => formatRole(getRoleNoun(kind, source, true), target.name));
    return formatCaption("change_label", {
      name: source.name,
      text: roles.join(data.wording.comma),
    });
  }
  const text =
    key === "sentiment"
      ? describeTieSentiment(data.sentiments[value])
      : formatCaption({ kinds: "edit_no_kind", show: "tie_shown", hide: "tie_hidden" }[key]);
  return formatCaption("change_label", { name: `${source.name} – ${target.name}`, text });
}

function describeEdit(edit, table) {
  const formatPair = (key, first, second) => formatCaption(key, { first, second });
  const describers = {
    label: describeLabelEdit,
    tie: describeTieEdit,
    merge: () =>
      formatPair("change_merge", table.merge?.[0].name ?? data.wording.narrator, table.name.name),
    distinct: () => formatPair("change_split", table.distinct[0].name, table.name.name),
    aliasSplit: () =>
      formatPair(table.split ? "change_split" : "change_merge", edit.name, table.name.name),
    chapterSplit: () => formatPair("change_split", edit.name, table["split-from"].name),
  };
  return describers[edit.type](edit, table);
}

export function createChangeList() {
  function createChangeRow(table, index) {
    if (!table) return null;
    const removeEdit = () => commitEdits(draft.edits.toSpliced(index, 1));
    return createHtml(
      "li",
      {},
      createHtml("span", {}, describeEdit(draft.edits[index], table)),
      createButton("more", `change:${index}`, removeEdit, formatCaption("remove")),
    );
  }
  const rows = getBook(0).tables.map(createChangeRow).filter(Boolean);
  return (
    rows.length &&
    createSection(
      formatCaption("changes"),
      createHtml("ul", { id: "changes" }, rows.reverse()),
      createNote("rerun_note"),
      createButton("more", "discard", () => commitEdits([]), formatCaption("discard")),
    )
  );
}
