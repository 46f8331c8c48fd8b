// DOM helpers. Strings become text nodes, so a word, a definition or a query is never parsed as HTML.

export const getById = (id) => document.getElementById(id);

export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createLinkButton(text, onclick) {
  return createElement("button", { type: "button", className: "link", onclick }, text);
}

/** Returns a bar that the style sheet fills to `fraction`, from 0 to 1. */
export function createBar(className, fraction) {
  const bar = createElement("span", { className });
  bar.style.setProperty("--fraction", fraction);
  return bar;
}

/** Sets the text of the ARIA live region, for screen readers. */
export function announceStatus(text) {
  getById("live-region").textContent = text;
}

/**
 * Cancels the later clicks of a double-click that starts on a button in `container`. The first click re-renders the
 * content, so they would hit another element. A double-click on text still selects it.
 */
export function suppressRepeatedClicks(container) {
  let isStartedOnButton = false;
  const filterEvent = (event) => {
    if (event.detail <= 1) {
      isStartedOnButton = container.contains(event.target.closest("button"));
    } else if (isStartedOnButton) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ["mousedown", "click"]) {
    addEventListener(type, filterEvent, { capture: true });
  }
}
