// The client of the JSON API. URLs are relative, so the app can be mounted at any path.

import { buildApiParameters, countCodePoints, exceedsMaxLength, MAX_QUERY_CHARS, quoteListItem } from "./search.js";

const REQUEST_TIMEOUT_MS = 20_000;

/** The request was rejected, for the reason in `message`. Any other error means that the server is unreachable. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const lemmaCache = new Map();

export async function findWords(search, k, signal) {
  if (exceedsMaxLength(search)) {
    const [limit, length] = [MAX_QUERY_CHARS, countCodePoints(search.q.trim())].map((n) => n.toLocaleString("en"));
    throw new ApiError(`the query must have at most ${limit} characters, not ${length}`);
  }
  // `exclude` on a lemma removes all of its forms. A negative cue would also demote related words, which often
  // include the target.
  const lemmas = await Promise.all(search.not.map(fetchLemma));
  const excludedWords = new Set([...search.not, ...lemmas.filter(Boolean)]);
  const exclusions = [...excludedWords].map((word) => ["exclude", quoteListItem(word)]);
  return fetchJson("find", [...buildApiParameters(search), ...exclusions, ["k", k], ["define", true]], signal);
}

export const fetchExplanation = (search, word) => fetchJson("explain", [...buildApiParameters(search), ["word", word]]);

export const fetchEntry = (word) => fetchJson("entry", { word });

export const isInVocabulary = async (word) => (await fetchLemma(word)) !== null;

/** Returns up to `k` concordance lines of `word`. `near` is an optional word that they must also contain. */
export async function fetchExamples(word, k, near) {
  return (await fetchJson("examples", { q: word, k, ...(near && { near }) })).examples;
}

/** Returns the features of the served file. It clears the lemma cache, since the file may have changed. */
export function fetchFeatures() {
  lemmaCache.clear();
  return fetchJson("health", {});
}

/** Returns the lemma of `word`, or null if `word` is not in the vocabulary. */
async function fetchLemma(word) {
  if (!lemmaCache.has(word)) {
    try {
      lemmaCache.set(word, (await fetchEntry(word)).lemma);
    } catch (error) {
      if (error.status !== 404) {
        throw error;
      }
      lemmaCache.set(word, null);
    }
  }
  return lemmaCache.get(word);
}

async function fetchJson(path, parameters, signal) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, {
    signal: AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...(signal ? [signal] : [])]),
  });
  if (response.status === 500) {
    throw new ApiError("the server had an internal error, and its log has the traceback", 500);
  }
  if (response.status === 414 || response.status === 431) {
    throw new ApiError("the query and the filters exceed the server's limit on the length of a URL", response.status);
  }
  const body = await response.json();
  if (!response.ok) {
    throw new ApiError(body.error, response.status);
  }
  return body;
}
