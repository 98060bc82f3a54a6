// The chapter slider and its play button.

import { clamp, formatCaption, getElement } from "./base.js";
import { getBook, navigate, state, updateState, writeLocation } from "./store.js";
import { describeRange } from "./wording.js";

const PLAYBACK_DURATION = 40000; // Milliseconds for a whole book, within the limits of one step.

export function createTimeline() {
  const [slider, mode, play] = [getElement("slider"), getElement("mode"), getElement("play")];
  let timer = null;
  let isLastEntryFromSlider = false;

  const getLastChapter = () => getBook().chapters.length - 1;
  const showChapter = (chapter) =>
    updateState({ chapter: chapter < getLastChapter() ? chapter : null });

  // A run of slider moves is one history entry.
  function commitChapter() {
    writeLocation(isLastEntryFromSlider);
    isLastEntryFromSlider = true;
  }

  function setPlaying(isPlaying) {
    clearInterval(timer);
    const interval = clamp(PLAYBACK_DURATION / (getLastChapter() + 1), 150, 1400);
    timer = isPlaying ? setInterval(advanceChapter, interval) : null;
    play.classList.toggle("playing", isPlaying);
    play.setAttribute("aria-label", formatCaption(isPlaying ? "pause" : "play"));
  }

  function advanceChapter() {
    showChapter((state.chapter ?? getLastChapter()) + 1);
    if (state.chapter !== null) return;
    setPlaying(false);
    commitChapter();
  }

  play.addEventListener("click", () => {
    if (!timer && slider.value === slider.max) showChapter(0);
    setPlaying(!timer);
    commitChapter();
  });
  slider.addEventListener("input", () => {
    setPlaying(false);
    showChapter(slider.valueAsNumber);
  });
  slider.addEventListener("change", commitChapter);
  mode.addEventListener("change", () => navigate({ isWindow: mode.value === "window" }));
  addEventListener("popstate", () => {
    setPlaying(false);
    isLastEntryFromSlider = false;
  });

  let previousContext = "";
  return function drawTimeline(snapshot) {
    const context = JSON.stringify({ ...state, chapter: null });
    if (context !== previousContext) isLastEntryFromSlider = false;
    previousContext = context;
    getElement("timeline").hidden = getElement("spoilers").hidden = getLastChapter() < 1;
    slider.max = Math.max(0, getLastChapter());
    slider.value = state.chapter ?? slider.max;
    mode.value = state.isWindow ? "window" : "cumulative";
    getElement("moment").textContent = describeRange(snapshot);
    slider.setAttribute("aria-valuetext", describeRange(snapshot));
  };
}
