// The form that corrects a tie.

import { createButton, createHtml, data, formatCaption } from "./base.js";
import { createChoiceField, createMenu } from "./controls.js";
import { getSentimentWord } from "./person-form.js";
import { addEdit, state } from "./store.js";
import { formatRole, getRoleNoun } from "./wording.js";

export const createTieEdit = (ids, key, value) => ({ type: "tie", ids, key, value });

/** Return the edit that gives `ids` exactly `roles`, each [kind, whether `ids[0]` is its source]. */
function createKindsEdit(ids, roles) {
  const directedRoles = roles.filter(([kind]) => data.kinds[kind].isDirected);
  // A tie has one direction, which is that of the role chosen last.
  const isSource = directedRoles.at(-1)?.[1] ?? true;
  const kinds = Object.keys(data.kinds).filter((kind) =>
    roles.some(
      (role) => role[0] === kind && (!data.kinds[kind].isDirected || role[1] === isSource),
    ),
  );
  return createTieEdit(isSource ? ids : ids.toReversed(), "kinds", kinds);
}

// The menus speak of the person who was selected first, so a reversed role does not flip them.
function createKindsField({ peopleById }, tie) {
  const [person, other] = state.ids.map((id) => peopleById.get(id));
  const allRoles = Object.entries(data.kinds).flatMap(([kind, { isDirected }]) =>
    (isDirected ? [true, false] : [true]).map((isSource) => [kind, isSource]),
  );
  const isHeld = ([kind, isSource]) =>
    tie.kinds.includes(kind) &&
    (!data.kinds[kind].isDirected || isSource === (tie.ids[0] === person.id));
  const heldRoles = allRoles.filter(isHeld);
  const options = allRoles.map(([kind, isSource]) => [
    `${kind}:${isSource}`,
    formatRole(getRoleNoun(kind, person, isSource), other.name),
  ]);

  function createRoleMenu(role, index) {
    const replaceRole = (chosen) => {
      const roles = [...heldRoles.filter((held) => held !== role), chosen].filter(Boolean);
      addEdit(createKindsEdit(state.ids, roles));
    };
    const blank = ["", formatCaption(role || !index ? "edit_no_kind" : "edit_add_kind")];
    const menu = createMenu(
      `edit_kind:${index}`,
      formatCaption("edit_kinds", { name: person.name }),
      [blank, ...options],
      role?.join(":") ?? "",
      (event) => replaceRole(allRoles[event.target.selectedIndex - 1]),
    );
    const removeButton =
      role &&
      createButton(
        "action",
        `edit_remove:${index}`,
        () => replaceRole(null),
        formatCaption("remove"),
      );
    return createHtml("div", { class: "inline" }, menu, removeButton);
  }
  return createHtml(
    "div",
    { class: "field" },
    createHtml("span", {}, formatCaption("edit_kinds", { name: person.name })),
    [...heldRoles, null].map(createRoleMenu),
  );
}

export function createTieForm(snapshot, { whole: tie }) {
  const captions = { positive: "warm", neutral: "neutral", negative: "hostile" };
  const showTie = () => addEdit(createTieEdit(tie.ids, "show", true));
  const hideTie = () => addEdit(createTieEdit(tie.ids, "hide", true), []);
  return [
    createKindsField(snapshot, tie),
    createChoiceField(
      "feeling",
      Object.entries(captions).map(([word, key]) => [word, formatCaption(key)]),
      getSentimentWord(tie.sentiment),
      (word) => addEdit(createTieEdit(tie.ids, "sentiment", word)),
    ),
    createHtml(
      "div",
      { class: "inline" },
      !tie.isPinned && createButton("action", "edit_show", showTie, formatCaption("edit_show_tie")),
      createButton("action", "edit_hide", hideTie, formatCaption("edit_hide_tie")),
    ),
  ];
}
