// The cast file that "Save corrections" downloads: the applied tables, then one for each edit.

import { createHtml, data } from "./base.js";

const CAST_FILE_NAME = "cast.toml";

// JSON's strings are TOML's, once DEL is escaped. The other characters would not survive the
// reader's line splitting, or could not be seen in an editor.
function formatTomlValue(value) {
  if (Array.isArray(value)) return `[${value.map(formatTomlValue).join(", ")}]`;
  if (typeof value !== "string") return String(value);
  const escapeCharacter = (character) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value.toWellFormed()).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, escapeCharacter);
}

function formatTomlTable(table) {
  const lines = Object.entries(table).map(([key, value]) => `${key} = ${formatTomlValue(value)}\n`);
  return `\n[[${table.between ? "relation" : "character"}]]\n${lines.join("")}`;
}

// After a merge only the aliases of `person` remain, and their shown name may not be one.
const listReferences = (person) => (person.isMerged && person.aliasReferences) || person.references;

/** Return `table` with each person replaced by a name that the cast file resolves to them. */
function resolveTable(table) {
  const resolveValue = (value) => {
    if (Array.isArray(value)) return value.map(resolveValue);
    return value.references ? listReferences(value)[0] : value;
  };
  const resolved = Object.fromEntries(
    Object.entries(table).map(([key, value]) => [key, resolveValue(value)]),
  );
  // The volumes of a series may call both people by other names.
  if (table.merge) resolved.merge = [table.name, ...table.merge].flatMap(listReferences).slice(1);
  return resolved;
}

/** Return the TOML text of the result's own corrections, followed by `tables`. */
export function formatCastFile(tables) {
  const allTables = [...data.corrections, ...tables.filter(Boolean).map(resolveTable)];
  const header = `# Corrections for novel2graph. Use them with: novel2graph BOOK --cast THIS-FILE\n`;
  return `${header}format = ${data.castFormat}\n${allTables.map(formatTomlTable).join("")}`;
}

export function downloadCastFile(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  createHtml("a", { href, download: CAST_FILE_NAME }).click();
}
