// Renders the parsed query: a summary, and a chip for each clause and each refinement.

import { createElement, createLinkButton, getById } from "./dom.js";
import { toggleClause } from "./search.js";

/** For each clause kind that can have the status "overridden", the filter field that overrides it. */
const OVERRIDING_FIELDS = {
  syllables: "syllables",
  rhyme: "rhymes_with",
  sound: "sounds_like",
  part_of_speech: "pos",
  inflection: "inflection",
};

const chipList = getById("chips");

export function renderChips(search, response, onChange) {
  const clauses = response.reading?.clauses ?? [];
  const createRefinementChips = (name, prefix) =>
    search[name].map((word) => {
      const changes = { [name]: search[name].filter((otherWord) => otherWord !== word) };
      return createChip("applied", [prefix, createBold(word)], "Undo", () => onChange(changes));
    });
  const items = [
    createSummary(search, response),
    ...clauses.map((_, index) => createClauseChip(search, clauses, index, onChange)),
    ...createRefinementChips("like", "more like "),
    ...createRefinementChips("not", "not "),
    response.unknown.length && createElement("li", {}, "Skipped ", ...createWordList(response.unknown)),
  ];
  // Undo and Restore replace each other, so the focus stays at the same button index.
  const focusedIndex = getButtons().indexOf(document.activeElement);
  chipList.replaceChildren(...items.filter(Boolean));
  getButtons()[focusedIndex]?.focus();
}

const getButtons = () => [...chipList.querySelectorAll("button")];

/** Returns the chip of `clauses[index]`, or null for an applied description, which the summary covers. */
function createClauseChip(search, clauses, index, onChange) {
  const { kind, value, label, text, status } = clauses[index];
  const onToggle = () => onChange({ ignore: toggleClause(search.ignore, clauses, index) });
  switch (status) {
    case "ignored": {
      const content =
        kind === "correction" ? [createBold(value[0]), " kept as typed"] : [createElement("s", {}, label)];
      return createChip(status, content, "Restore", onToggle);
    }
    case "overridden": {
      // The label has the filter's value, so Undo clears the filter. The field is empty if a server default overrides.
      const name = OVERRIDING_FIELDS[kind];
      return search[name]
        ? createChip(status, [createBold(label), ", from the filter"], "Undo", () => onChange({ [name]: "" }))
        : createChip(status, [createBold(label), ", set by the server"]);
    }
    case "not_understood":
      return createChip("unapplied", [createBold(`“${text}”`), " was not understood"]);
    case "unsupported":
      return createChip("unapplied", [createBold(label), " is not supported"]);
    default:
      return kind === "description" ? null : createChip(status, [createBold(label)], "Undo", onToggle);
  }
}

function createChip(className, content, actionName, onClick) {
  const chip = createElement("li", { className: `chip ${className}` }, createElement("span", {}, ...content));
  if (actionName) {
    const ariaLabel = `${actionName}: ${chip.textContent}`;
    chip.append(Object.assign(createLinkButton(actionName, onClick), { ariaLabel }));
  }
  return chip;
}

function createSummary(search, { reading, suggestions }) {
  // A response has no `reading` if the query is only a list of known words.
  if (!reading) {
    return search.q.trim() && suggestions.length ? createElement("li", {}, "Read as keywords") : null;
  }
  const appliedKinds = new Set(reading.clauses.filter(({ status }) => status === "applied").map(({ kind }) => kind));
  const cues = Object.keys(reading.cues).filter((cue) => reading.cues[cue] > 0);
  if (reading.description && appliedKinds.has("description")) {
    return createElement("li", {}, "Read as a description");
  }
  if (cues.length) {
    const hasKeywords = appliedKinds.has("description") || !reading.relation;
    return hasKeywords ? createElement("li", {}, "Read as keywords: ", ...createWordList(cues)) : null;
  }
  const isLookup = reading.clauses.some(({ kind, value }) => kind === "inflection" && value[1]);
  if (suggestions.length < 2 || search.like.length || isLookup) {
    return null;
  }
  const isSortedBySound = search.sounds_like.trim() || appliedKinds.has("sound");
  return createElement("li", {}, isSortedBySound ? "The closest in sound first" : "The commonest words first");
}

const createBold = (text) => createElement("b", {}, text);

const createWordList = (words) => words.flatMap((word, index) => [index ? ", " : "", createBold(word)]);
