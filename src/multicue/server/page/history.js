// Stores the search in the URL and the view state in `history.state`, for Back, Forward, reload and links.

import { exceedsMaxLength, formatQueryString, parseQueryString } from "./search.js";

const WRITE_DEBOUNCE_MS = 300; // Safari rate-limits history writes.
const COALESCE_WINDOW_MS = 3000; // Edits within this interval share one history entry.
const MAX_TITLE_CHARS = 100;

let timer;
let pendingWrite = null;
let lastEditTime = -Infinity;

// The results load asynchronously, so the browser would restore the scroll position before they exist.
history.scrollRestoration = "manual";

export const getSearch = () => parseQueryString(location.search);

export const getViewState = () => history.state ?? {};

/** Stores `viewState` in the current entry, unless that entry belongs to a search other than `search`. */
export function saveViewState(search, viewState) {
  if (isCurrentEntry(search) && JSON.stringify(viewState) !== JSON.stringify(history.state)) {
    history.replaceState(viewState, "");
  }
}

/** Records an edit of a field, with a debounced write. */
export function recordEdit(search) {
  const isCoalesced = performance.now() - lastEditTime < COALESCE_WINDOW_MS;
  if (!isCoalesced) {
    flushPendingWrite();
  }
  pendingWrite = { search, shouldReplace: isCoalesced && (pendingWrite?.shouldReplace ?? true) };
  lastEditTime = performance.now();
  clearTimeout(timer);
  timer = setTimeout(flushPendingWrite, WRITE_DEBOUNCE_MS);
}

export function pushEntry(search) {
  flushPendingWrite();
  writeEntry(search, false);
  lastEditTime = -Infinity;
}

export function addNavigationListener(listener) {
  addEventListener("popstate", () => {
    pendingWrite = null;
    lastEditTime = -Infinity;
    listener();
  });
}

export function updateTitle(search) {
  document.title = [search.q.trim().slice(0, MAX_TITLE_CHARS), "multicue"].filter(Boolean).join(" · ");
}

const isCurrentEntry = (search) => formatQueryString(search) === formatQueryString(getSearch());

function flushPendingWrite() {
  if (pendingWrite) {
    writeEntry(pendingWrite.search, pendingWrite.shouldReplace);
  }
  pendingWrite = null;
}

function writeEntry(search, shouldReplace) {
  // The server would reject a reload of a URL with an oversized query.
  if (!(isCurrentEntry(search) || exceedsMaxLength(search))) {
    const queryString = formatQueryString(search);
    history[shouldReplace ? "replaceState" : "pushState"](
      null,
      "",
      queryString ? `?${queryString}` : location.pathname,
    );
  } else if (!shouldReplace) {
    lastEditTime = -Infinity; // No entry was pushed, so the next edit must not replace the current entry.
  }
  updateTitle(getSearch());
}
