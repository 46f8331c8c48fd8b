// The controller: owns the search state, sends a request on each change, and passes the response to the views.

import { ApiError, fetchFeatures, findWords, isInVocabulary } from "./api.js";
import { renderChips } from "./chips.js";
import { getById, suppressRepeatedClicks } from "./dom.js";
import { toggleExplanation } from "./explanation.js";
import { addFormListeners, applyFeatures, queryInput, renderForm } from "./form.js";
import * as history from "./history.js";
import { addKeyboardListener, clearBufferedKeys, replayBufferedKeys } from "./keyboard.js";
import { addResultListeners, getRows, getSelectedRow, renderResults } from "./results.js";
import { applyEdit, hasQuery, parseQueryString } from "./search.js";
import { renderErrorMessage, renderStatusMessage } from "./status-message.js";

const PAGE_SIZE = 20;
const MAX_RESULT_COUNT = 200;
const INPUT_DEBOUNCE_MS = 90; // The delay is shorter than most intervals between keystrokes, and imperceptible.
const RETRY_INTERVAL_MS = 1500;
const SAMPLE_TARGET_WORD = "aglet"; // The answer to the first sample query.

const output = getById("output");

let search;
let refinedText; // The value of `search.q` when the refinements were last changed.
let renderedState = null; // The `search`, the `k` and the `clauses` of the results in the DOM.
let features = null; // The features of the served file, from /api/health.
let abortController = new AbortController();
let timer;

/** Requests the results of `search`. It aborts the pending request, so a stale response is never rendered. */
function scheduleRequest({ k = PAGE_SIZE, selectedIndex = 0, scrollY } = {}, delayMs = 0) {
  abortController.abort();
  abortController = new AbortController();
  clearTimeout(timer);
  clearBufferedKeys();
  renderForm(search);
  output.ariaBusy = "true";
  timer = setTimeout(loadResults, delayMs, { k, selectedIndex, scrollY }, abortController.signal);
}

async function loadResults(viewState, signal) {
  const response = await fetchResults(viewState.k, signal).catch((error) => error);
  if (signal.aborted) {
    return;
  }
  const isOffline = response instanceof Error && !(response instanceof ApiError);
  getById("offline-notice").hidden = !isOffline;
  getById("welcome").hidden = hasQuery(search);
  output.hidden = !hasQuery(search);
  output.ariaBusy = "false";
  if (isOffline) {
    features = null; // The server may restart with another file.
    clearBufferedKeys();
    timer = setTimeout(loadResults, RETRY_INTERVAL_MS, viewState, signal);
    return;
  }
  renderedState = { search, k: viewState.k, clauses: response.reading?.clauses ?? [] };
  if (hasQuery(search)) {
    renderResponse(response, viewState);
  } else {
    renderWelcome(response);
  }
  if (viewState.scrollY !== undefined) {
    scrollTo(0, viewState.scrollY);
  }
  saveViewState();
  replayBufferedKeys();
}

async function fetchResults(k, signal) {
  if (!features) {
    features = await fetchFeatures();
    applyFeatures(features);
  }
  if (hasQuery(search)) {
    return findWords(search, k, signal);
  }
  // The sample queries need a general dictionary. A glossary also has definitions, but not their answers.
  return { supportsSamples: features.definitions && (await isInVocabulary(SAMPLE_TARGET_WORD)) };
}

function renderResponse(responseOrError, { k, selectedIndex }) {
  const isError = responseOrError instanceof ApiError;
  const response = isError ? { suggestions: [], unknown: [] } : responseOrError;
  const hadFocus = output.contains(document.activeElement);
  renderChips(search, response, refineSearch);
  renderResults(response.suggestions, selectedIndex);
  if (isError) {
    renderErrorMessage(search, responseOrError.message, refineSearch);
  } else {
    renderStatusMessage(search, response, refineSearch);
  }
  getById("more").hidden = response.suggestions.length < k || k >= MAX_RESULT_COUNT;
  if (hadFocus && !getById("chips").contains(document.activeElement)) {
    (getSelectedRow() ?? queryInput).focus();
  }
}

function renderWelcome({ supportsSamples }) {
  for (const id of ["chips", "status-message", "results", "live-region"]) {
    getById(id).replaceChildren();
  }
  getById("more").hidden = true;
  getById("sample-queries").hidden = !supportsSamples;
  getById("usage-hint").hidden = !getById("sample-queries").hidden;
}

function saveViewState() {
  if (renderedState?.search === search) {
    const selectedIndex = Math.max(getRows().indexOf(getSelectedRow()), 0);
    history.saveViewState(search, { k: renderedState.k, selectedIndex, scrollY });
  }
}

function updateSearch(changes, viewState) {
  saveViewState();
  search = { ...search, ...changes };
  refinedText = search.q;
  history.pushEntry(search);
  scheduleRequest(viewState);
}

/** Applies `changes` from a control in the output, unless that control was rendered for an earlier search. */
function refineSearch(changes, viewState) {
  if (renderedState.search === search) {
    updateSearch(changes, viewState);
  }
}

function restoreHistoryEntry() {
  search = history.getSearch();
  refinedText = search.q;
  history.updateTitle(search);
  scheduleRequest({ scrollY: 0, ...history.getViewState() });
}

const appendUnique = (words, word) => [...new Set([...words, word])];

addFormListeners({
  onInput(name, text) {
    saveViewState();
    search = applyEdit(search, name, text, refinedText);
    history.recordEdit(search);
    scheduleRequest({}, INPUT_DEBOUNCE_MS);
  },
  onSubmit() {
    history.pushEntry(search);
    scheduleRequest();
    if (matchMedia("(hover: none)").matches) {
      document.activeElement.blur(); // Dismisses the on-screen keyboard.
    }
  },
  onClear() {
    updateSearch(parseQueryString(""));
    queryInput.focus();
  },
});

addResultListeners({
  prefer: (word) => refineSearch({ like: appendUnique(search.like, word) }, { k: renderedState.k }),
  exclude(word, row) {
    const selectedIndex = getRows().indexOf(row);
    refineSearch({ not: appendUnique(search.not, word) }, { k: renderedState.k, selectedIndex });
  },
  explain: (word, row, button) => toggleExplanation({ ...renderedState, features, word }, row, button),
});

getById("more").addEventListener("click", () => {
  if (renderedState.search === search) {
    scheduleRequest({ k: renderedState.k + PAGE_SIZE, selectedIndex: renderedState.k });
  }
});

for (const anchor of document.querySelectorAll("a[data-search]")) {
  anchor.addEventListener("click", (event) => {
    if (!(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      updateSearch(parseQueryString(anchor.search));
      if (matchMedia("(hover: hover)").matches) {
        queryInput.focus();
      }
    }
  });
}

addEventListener("scrollend", saveViewState);
addKeyboardListener();
suppressRepeatedClicks(output);
history.addNavigationListener(restoreHistoryEntry);
restoreHistoryEntry();
queryInput.setSelectionRange(search.q.length, search.q.length);
