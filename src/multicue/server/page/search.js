// The search state: an immutable plain object, with its serializations for the page URL and for the API.

export const FILTER_NAMES = ["starts", "pattern", "syllables", "sounds_like", "rhymes_with", "pos", "inflection"];
export const FIELD_NAMES = ["q", ...FILTER_NAMES];
export const MAX_QUERY_CHARS = 10_000; // The server's limit on the query length, in code points.

/** `like` and `not` are lists of words. `ignore` is a list of indexes into `reading.clauses`. */
const EMPTY_REFINEMENTS = { like: [], not: [], ignore: [] };

export function parseQueryString(queryString) {
  const parameters = new URLSearchParams(queryString);
  return {
    ...Object.fromEntries(FIELD_NAMES.map((name) => [name, parameters.get(name) ?? ""])),
    like: parameters.getAll("like"),
    not: parameters.getAll("not"),
    ignore: parameters.getAll("ignore").map(Number),
  };
}

export function formatQueryString(search) {
  return createParameters([
    ...FIELD_NAMES.map((name) => [name, search[name].trim()]),
    ...Object.keys(EMPTY_REFINEMENTS).flatMap((name) => search[name].map((value) => [name, value])),
  ]).toString();
}

/** Quotes a term as in CSV, so that a comma does not split it into two list items. */
export const quoteListItem = (term) => (/[",]/.test(term) ? `"${term.replaceAll('"', '""')}"` : term);

/** Returns the API parameters that determine the scores. `search.not` only filters, and is added by the caller. */
export function buildApiParameters(search) {
  const prefix = search.starts.replace(/[^\p{L}\p{M}\p{N} ']/gu, "").trim();
  return createParameters([
    ["cues", search.q.trim()],
    ["pattern", [prefix && `${prefix}*`, search.pattern.trim()].filter(Boolean).join()],
    ...["syllables", "sounds_like", "rhymes_with", "pos", "inflection"].map((name) => [name, search[name].trim()]),
    ...search.like.map((word) => ["prefer", quoteListItem(word)]),
    ["ignore_clauses", search.ignore.join()],
  ]);
}

/** Returns true if a field selects words. `pos`, `inflection` and `syllables` only filter, so they are ignored. */
export function hasQuery({ q, starts, pattern, sounds_like, rhymes_with }) {
  return [q, starts, pattern, sounds_like, rhymes_with].some((text) => text.trim());
}

export const countCodePoints = (text) => [...text].length;

export const exceedsMaxLength = (search) => countCodePoints(search.q.trim()) > MAX_QUERY_CHARS;

export const getActiveFilterNames = (search) => FILTER_NAMES.filter((name) => search[name].trim());

/**
 * Returns `search` with the field `name` set to `text`, and without the refinements that the edit invalidates.
 *
 * `refinedText` is the value of `q` when the refinements were made. `like` and `not` persist while `q` only appends
 * clauses or words to it. `ignore` is reset by any edit of `q`, which can renumber the clauses. If `q` is empty, the
 * filters are the query, so editing a filter resets the refinements.
 */
export function applyEdit(search, name, text, refinedText) {
  const editedSearch = { ...search, [name]: text };
  if (text.trim() === search[name].trim() || (name !== "q" && search.q.trim())) {
    return editedSearch;
  }
  const isExtension = name === "q" && hasWordPrefix(text.trim(), refinedText.trim());
  return { ...editedSearch, ...(isExtension ? { ignore: [] } : EMPTY_REFINEMENTS) };
}

/** Returns the new `ignore` list after an Undo or a Restore of `clauses[index]`. */
export function toggleClause(ignoredIndexes, clauses, index) {
  const toggledIndexes = [...new Set(ignoredIndexes).symmetricDifference(new Set([index]))].sort((a, b) => a - b);
  // Toggling a correction can renumber the other clauses. Corrections come first, so their indexes are stable.
  const isCorrection = (clauseIndex) => clauses[clauseIndex].kind === "correction";
  return isCorrection(index) ? toggledIndexes.filter(isCorrection) : toggledIndexes;
}

function hasWordPrefix(text, prefix) {
  return prefix !== "" && text.startsWith(prefix) && !/^[\p{L}\p{M}\p{N}]/u.test(text.slice(prefix.length));
}

const createParameters = (pairs) => new URLSearchParams(pairs.filter(([, value]) => value !== ""));
