// The page header: the titles, the menu of a series and the theme button.

import { createHtml, data, formatCaption, getElement } from "./base.js";
import { getBook, navigate, state } from "./store.js";

// The selection persists if the other volume has its people.
function openVolume(volume) {
  const ids = state.ids.every((id) => getBook(volume).people.has(id)) ? state.ids : [];
  navigate({ volume, ids, chapter: null, isWindow: false });
}

function toggleTheme() {
  const { style } = document.documentElement;
  const systemScheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || systemScheme) === "dark" ? "light" : "dark";
}

export function startHeader() {
  const menu = getElement("volumes");
  const createOption = (volume, index) =>
    createHtml("option", {}, index ? `${index}. ${volume.title}` : formatCaption("series"));
  menu.append(...data.volumes.map(createOption));
  menu.hidden = data.volumes.length < 2;
  menu.addEventListener("change", () => openVolume(menu.selectedIndex));
  getElement("theme").addEventListener("click", toggleTheme);
}

export function drawHeader({ book, people, selection }) {
  const total = people.filter((person) => person.hasAppeared).length;
  const count = formatCaption(total === 1 ? "one_shown" : "all_shown", { total });
  const names = (selection?.ends ?? [selection]).map((person) => person?.name).join(" – ");
  document.title = [names, book.title].filter(Boolean).join(" · ");
  getElement("title").textContent = book.title;
  getElement("cutoff").textContent = book.cutoff;
  getElement("subtitle").textContent = [book.author, count].filter(Boolean).join(" · ");
  getElement("volumes").selectedIndex = book.index;
}
