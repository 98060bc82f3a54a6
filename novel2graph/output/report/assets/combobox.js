// A text field with a list of suggestions, for the mouse, touch and the keyboard.

import { createHtml, createNote, populateElement, setChildren } from "./base.js";

/**
 * Return the text field `id` and its list `listId`. `findOptions(query)` returns the options, each
 * {content, onSelect}. An option without `onSelect` is only information.
 */
export function createCombobox(id, listId, placeholder, findOptions) {
  const list = createHtml("ul", {
    id: listId,
    class: "options",
    role: "listbox",
    "aria-label": placeholder,
    tabindex: -1,
    hidden: "",
    mousedown: (event) => event.preventDefault(), // The field keeps the focus.
  });
  const input = createHtml("input", {
    id,
    "data-key": id,
    type: "search",
    placeholder,
    "aria-label": placeholder,
    role: "combobox",
    "aria-controls": listId,
    "aria-expanded": false,
    "aria-autocomplete": "list",
    autocomplete: "off",
    spellcheck: false,
  });
  let activeIndex = 0;

  function setExpanded(isExpanded) {
    list.hidden = !isExpanded;
    input.setAttribute("aria-expanded", isExpanded);
    const activeOption = isExpanded && list.querySelector('[aria-selected="true"]');
    if (!activeOption) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", activeOption.id);
    activeOption.scrollIntoView({ block: "nearest" });
  }

  function selectOption(option) {
    if (!option?.onSelect) return;
    input.value = "";
    setExpanded(false);
    option.onSelect();
  }

  function createOption(option, index) {
    const attributes = {
      id: `${listId}-${index}`,
      role: "option",
      "aria-selected": index === activeIndex,
      "aria-disabled": !option.onSelect,
      click: () => selectOption(option),
    };
    return createHtml("li", attributes, option.content);
  }

  // The options are found again for every event, as the book may have changed since the last.
  function showOptions(index = 0) {
    const options = findOptions(input.value);
    activeIndex = options.length ? (index + options.length) % options.length : 0;
    setChildren(
      list,
      options.length ? options.map(createOption) : createHtml("li", {}, createNote("no_match")),
    );
    setExpanded(options.length > 0 || input.value.trim() !== "");
  }

  function handleKeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) showOptions(list.hidden ? 0 : activeIndex + step);
    else if (event.key === "Enter" && (input.value.trim() || !list.hidden))
      selectOption(findOptions(input.value)[list.hidden ? 0 : activeIndex]);
    else if (event.key === "Escape" && !list.hidden) setExpanded(false);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  populateElement(input, {
    input: () => showOptions(),
    click: () => showOptions(),
    keydown: handleKeydown,
    blur: () => setExpanded(false),
  });
  return createHtml("div", { class: "combobox" }, input, list);
}
