// The query input and the filter fields.

import { getById } from "./dom.js";
import { FIELD_NAMES, formatQueryString, getActiveFilterNames } from "./search.js";

const form = getById("form");
const filtersToggle = getById("filters-toggle");
export const queryInput = form.elements.q;

export function renderForm(search) {
  for (const name of FIELD_NAMES) {
    // Assigning even an equal value would end an IME or dead-key composition.
    if (form.elements[name].value !== search[name]) {
      form.elements[name].value = search[name];
    }
  }
  const filterCount = getActiveFilterNames(search).length;
  getById("filters-count").textContent = filterCount ? `${filterCount} set` : "";
  getById("autosize").dataset.text = search.q;
  getById("clear").hidden = !formatQueryString(search);
}

/** Disables the fields that the served file does not support. */
export function applyFeatures({ sounds, language }) {
  for (const name of ["syllables", "sounds_like", "rhymes_with"]) {
    form.elements[name].disabled = !sounds;
  }
  form.elements.inflection.disabled = language !== "en";
}

export const isFieldEnabled = (name) => !form.elements[name].disabled;

export function focusFilter(name) {
  filtersToggle.ariaExpanded = "true";
  form.elements[name].focus();
}

export function focusQueryInput() {
  queryInput.focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
}

export function addFormListeners({ onInput, onSubmit, onClear }) {
  form.addEventListener("input", ({ target }) => onInput(target.name, target.value));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing && event.target.matches("textarea, input")) {
      event.preventDefault();
      onSubmit();
    }
  });
  getById("clear").addEventListener("click", onClear);
  filtersToggle.addEventListener("click", () => {
    filtersToggle.ariaExpanded = String(filtersToggle.ariaExpanded !== "true");
  });
}
