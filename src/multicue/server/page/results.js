// The result list. The selected row shows its action buttons, and is the only tab stop (a roving tabindex).

import { createConfidenceIndicator, isPlausible } from "./confidence.js";
import { announceStatus, getById } from "./dom.js";

const COPY_FEEDBACK_MS = 1400;
const resultList = getById("results");

export const getRows = () => [...resultList.children];

export const getSelectedRow = () => resultList.querySelector(".selected");

/** Renders `suggestions`, and selects the row at `selectedIndex`, clamped to the last row. */
export function renderResults(suggestions, selectedIndex) {
  resultList.replaceChildren(...suggestions.map(createRow));
  if (suggestions.length) {
    selectRow(resultList.children[Math.min(selectedIndex, suggestions.length - 1)]);
  }
}

/** `handlers` maps the `data-action` of a button to a function of the word, the row and the button. */
export function addResultListeners(handlers) {
  resultList.addEventListener("click", ({ target }) => {
    const row = target.closest(".result");
    if (row) {
      selectRow(row);
      ({ copy: copyWord, ...handlers })[target.dataset.action]?.(row.dataset.word, row, target);
    }
  });
  // A tap selects on click, because selecting on focus would shift the layout during the tap.
  resultList.addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) {
      selectRow(target.closest(".result"));
    }
  });
}

function createRow(suggestion, index) {
  const { word, definition, part_of_speech } = suggestion;
  const row = getById("result-template").content.firstElementChild.cloneNode(true);
  row.dataset.word = word;
  row.classList.toggle("top-result", index === 0 && isPlausible(suggestion));
  row.querySelector(".word").textContent = word;
  row.querySelector(".pos").textContent = part_of_speech ?? "";
  row.querySelector(".definition").textContent = definition ?? "";
  row.querySelector(".confidence").append(...createConfidenceIndicator(suggestion));
  for (const button of row.querySelectorAll("button")) {
    button.ariaLabel = `${button.textContent}: ${word}`;
    button.tabIndex = -1;
  }
  return row;
}

function selectRow(newRow) {
  for (const row of [getSelectedRow() ?? newRow, newRow]) {
    row.classList.toggle("selected", row === newRow);
    for (const element of [row, ...row.querySelectorAll("button")]) {
      element.tabIndex = row === newRow ? 0 : -1;
    }
  }
}

async function copyWord(word, row, button) {
  try {
    await navigator.clipboard.writeText(word);
  } catch {
    // The Clipboard API needs a secure context, which plain HTTP from a remote host is not.
    getSelection().selectAllChildren(row.querySelector(".word"));
    if (!document.execCommand("copy")) {
      announceStatus(`${word} is selected, ready to copy.`);
      return;
    }
  }
  announceStatus(`Copied ${word}.`);
  button.textContent = "Copied";
  button.classList.add("copied");
  setTimeout(() => {
    button.textContent = "Copy";
    button.classList.remove("copied");
  }, COPY_FEEDBACK_MS);
}
