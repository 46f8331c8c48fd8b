// The keyboard shortcuts that the footer lists. Letter keys apply only while a result row has the focus.

import { getById } from "./dom.js";
import { focusQueryInput, queryInput } from "./form.js";
import { getRows } from "./results.js";

// The type-ahead buffer: keys pressed on a row while a request is pending, which apply to that request's results.
let bufferedKeys = [];

export function addKeyboardListener() {
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey || event.altKey || event.isComposing)) {
      const handler = getKeyHandler(event);
      if (handler) {
        event.preventDefault();
        handler();
      }
    }
  });
}

export function clearBufferedKeys() {
  bufferedKeys = [];
}

export function replayBufferedKeys() {
  for (const key of bufferedKeys.splice(0)) {
    getRowKeyHandler({ key, target: document.activeElement })?.();
  }
}

function getKeyHandler(event) {
  const { key, target, shiftKey } = event;
  if (target === queryInput) {
    const isCaretAtEnd = queryInput.selectionStart === queryInput.value.length;
    const [firstRow] = getRows();
    return key === "ArrowDown" && isCaretAtEnd && !shiftKey && firstRow ? () => firstRow.focus() : null;
  }
  if (key === "Escape") {
    return focusQueryInput;
  }
  if (key === "/" && !target.matches("input")) {
    return () => {
      focusQueryInput();
      queryInput.select();
    };
  }
  return getRowKeyHandler(event);
}

function getRowKeyHandler({ key, target, repeat }) {
  const row = target.closest(".result");
  if (!row) {
    return null;
  }
  const adjacentElement = {
    ArrowDown: row.nextElementSibling ?? row,
    ArrowUp: row.previousElementSibling ?? queryInput,
  }[key];
  const shortcut = key === "Enter" && target === row ? "C" : key.toUpperCase();
  const button = [...row.querySelectorAll("button")].find(({ ariaKeyShortcuts }) => ariaKeyShortcuts === shortcut);
  // Auto-repeat of an action key would apply the action to successive rows.
  if (!adjacentElement && (!button || repeat)) {
    return null;
  }
  if (getById("output").ariaBusy === "true") {
    return () => bufferedKeys.push(key);
  }
  return () => (adjacentElement ? adjacentElement.focus() : button.click());
}
