// The message for an error, an empty result list or a low-confidence list. It names the cause and a next step.

import { isLowConfidence } from "./confidence.js";
import { announceStatus, createElement, createLinkButton, getById } from "./dom.js";
import { focusFilter, isFieldEnabled } from "./form.js";
import { FILTER_NAMES, getActiveFilterNames } from "./search.js";

/** The filters that are suggested for a low-confidence list, with the clause kind that makes each redundant. */
const SUGGESTED_FILTERS = [
  { name: "starts", kind: "letters", text: "its first letter" },
  { name: "syllables", kind: "syllables", text: "its syllables" },
  { name: "sounds_like", kind: "sound", text: "how it sounds" },
];
const FILTER_FORMATTERS = {
  starts: (value) => `starts with ${value}`,
  pattern: (value) => `matches ${value}`,
  syllables: (value) => `${value} ${value === "1" ? "syllable" : "syllables"}`,
  sounds_like: (value) => `sounds like ${value}`,
  rhymes_with: (value) => `rhymes with ${value}`,
  pos: (value) => value,
  inflection: (value) => value.replace("_", " "),
};

export function renderStatusMessage(search, response, onChange) {
  const { suggestions, reading } = response;
  if (!suggestions.length) {
    setMessage(...describeEmptyResult(search, response, onChange));
  } else if (isLowConfidence(suggestions)) {
    setMessage("No word stands out yet.", ...suggestFilters(search, reading?.clauses ?? []));
  } else {
    getById("status-message").replaceChildren();
    const count = suggestions.length;
    announceStatus(`${count} ${count > 1 ? "words" : "word"}. The first is ${suggestions[0].word}.`);
  }
}

export function renderErrorMessage(search, message, onChange) {
  // An error response has no clauses, so there is no chip with a Restore button.
  const restoreButton = createLinkButton("Restore what was undone", () => onChange({ ignore: [] }));
  const action = search.ignore.length ? [" ", appendSuffix(restoreButton, ".")] : [];
  setMessage("That search cannot be run.", `${message[0].toUpperCase()}${message.slice(1)}.`, ...action);
}

/** Returns the headline and the advice for a response with no suggestions. */
function describeEmptyResult(search, { unknown, reading }, onChange) {
  const clauses = reading?.clauses ?? [];
  const hasCue = !reading || Object.values(reading.cues).some((weight) => weight > 0);
  if (unknown.length && !hasCue) {
    return ["None of these words is known.", "Check the spelling, or put it another way."];
  }
  const constraints = clauses.filter(
    ({ kind, status }) => status === "applied" && kind !== "description" && kind !== "correction",
  );
  const filterNames = getActiveFilterNames(search);
  const isSearchable = hasCue || hasStandaloneConstraint(constraints, filterNames);
  if (!isSearchable) {
    return search.ignore.length
      ? ["Nothing is left to search for.", "Restore a part of the search, or type more."]
      : ["There is nothing to search for yet.", "Describe the word, or give some of its letters."];
  }
  const labels = [
    ...constraints.map(({ label }) => label),
    ...filterNames.map((name) => FILTER_FORMATTERS[name](search[name].trim())),
    ...search.not.map((word) => `not ${word}`),
  ];
  const isOnlyRhyme = labels.length === 1 && !hasCue && labels[0].startsWith("rhymes with ");
  if (isOnlyRhyme) {
    return [`No word ${labels[0]}.`, "For near rhymes, ask what sounds like it."];
  }
  if (labels.length === 1 && constraints[0]?.kind === "relation") {
    return [`The dictionary has no entry for “${labels[0]}”.`, "Describe the word instead."];
  }
  if (!labels.length) {
    return ["No word is associated with that.", "Try other words."];
  }
  const quotedLabels = new Intl.ListFormat("en").format(labels.map((label) => `“${label}”`));
  const emptyFilters = Object.fromEntries(FILTER_NAMES.map((name) => [name, ""]));
  const clearButton = createLinkButton("clear the filters", () => onChange(emptyFilters));
  return [
    `No ${hasCue && !reading?.relation ? "related word" : "word"} fits ${quotedLabels}.`,
    ...(filterNames.length
      ? ["Change the search, or ", appendSuffix(clearButton, ".")]
      : ["Undo a part of the search, or change it."]),
  ];
}

/** Returns true if a clause or a filter selects words without a cue. */
function hasStandaloneConstraint(constraints, filterNames) {
  const isStandalone = ({ kind, value }) =>
    kind === "inflection" ? value[1] : kind !== "part_of_speech" && kind !== "exclusion";
  return constraints.some(isStandalone) || filterNames.some((name) => name !== "pos" && name !== "inflection");
}

function suggestFilters(search, clauses) {
  const usedKinds = new Set(clauses.filter(({ status }) => status === "applied").map(({ kind }) => kind));
  const unusedFilters = SUGGESTED_FILTERS.filter(
    ({ name, kind }) => isFieldEnabled(name) && !search[name] && !usedKinds.has(kind),
  );
  const buttons = unusedFilters.flatMap(({ name, text }, index) => {
    const button = createLinkButton(text, () => focusFilter(name));
    return [" ", appendSuffix(button, [".", " or"][unusedFilters.length - 1 - index] ?? ",")];
  });
  return buttons.length ? ["Say more, or add", ...buttons] : ["Say more about it."];
}

/** Wraps `button` and `suffix` in a span that prevents a line break between them. */
const appendSuffix = (button, suffix) => createElement("span", { className: "nowrap" }, button, suffix);

function setMessage(headline, ...advice) {
  getById("status-message").replaceChildren(createElement("strong", {}, headline), " ", ...advice);
  announceStatus(getById("status-message").textContent);
}
