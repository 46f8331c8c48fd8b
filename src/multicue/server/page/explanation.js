// The Why panel of a result: the contributions to its score, its dictionary entry, and its concordance lines.

import { ApiError, fetchEntry, fetchExamples, fetchExplanation } from "./api.js";
import { createBar, createElement } from "./dom.js";

const MAX_CONTRIBUTIONS = 8;
const MAX_SENSES = 3;
const MAX_EXAMPLES = 3;
const MIN_VISIBLE_SCORE = 0.05; // A smaller magnitude would be formatted as 0.0.
const RELATION_PREFIXES = { antonym: "an opposite of", synonym: "close in meaning to" };

/** Expands or collapses the panel of `row`. `context` has `word`, `search`, `clauses` and the server's `features`. */
export async function toggleExplanation(context, row, button) {
  const isExpanded = () => button.ariaExpanded === "true";
  button.ariaExpanded = String(!isExpanded());
  const sections = isExpanded() ? await loadSections(context, row.querySelector(".definition").textContent) : [];
  row.querySelector(".explanation").replaceChildren(...(isExpanded() ? sections.filter(Boolean) : []));
}

function loadSections(context, rowDefinition) {
  const { search, word, features } = context;
  const explanation = fetchExplanation(search, word);
  return Promise.all([
    loadSection("Why it came up", "contributions", async () => createContributions(await explanation, context)),
    loadSection("The word", "entry", async () => createEntry(await fetchEntry(word), rowDefinition)),
    features?.has_examples && loadSection("In the text", "examples", () => loadExamples(word, explanation)),
  ]);
}

/** Returns a section with the nodes from `loadContent` or with its error, or null if there are no nodes. */
async function loadSection(title, className, loadContent) {
  const content = await loadContent().catch((error) => [
    createElement("p", {}, error instanceof ApiError ? error.message : "The server is not answering."),
  ]);
  return content.length ? createElement("div", { className }, createElement("h4", {}, title), ...content) : null;
}

function createContributions({ shares, prior, score }, context) {
  const isVisible = (contribution) => Math.abs(contribution.score) >= MIN_VISIBLE_SCORE;
  const expansionScore = shares
    .filter(({ ally }) => ally)
    .reduce((total, contribution) => total + contribution.score, 0);
  const contributions = [
    ...shares
      .filter(({ ally }) => !ally)
      .map((contribution) => ({ label: formatContribution(contribution, context), score: contribution.score })),
    { label: "goes with related words", score: expansionScore },
  ].filter(isVisible);
  if (!contributions.length) {
    return [createElement("p", {}, "It fits the letters, the sound or the form that you asked for.")];
  }
  const topContributions = [...contributions, { label: "the word’s base score", score: prior }]
    .filter(isVisible)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_CONTRIBUTIONS);
  const maxMagnitude = Math.max(...topContributions.map((contribution) => Math.abs(contribution.score)));
  const rows = topContributions.flatMap(({ label, score: value }) => [
    createElement("dt", {}, label),
    createElement(
      "dd",
      {},
      createBar(value > 0 ? "bar" : "bar negative", Math.abs(value) / maxMagnitude),
      value.toFixed(1),
    ),
  ]);
  const caption = `The numbers are points towards its score of ${score.toFixed(1)}. Words are sorted by score.`;
  return [createElement("dl", {}, ...rows), createElement("p", { className: "caption" }, caption)];
}

function formatContribution({ cue, source, weight }, { search, clauses }) {
  switch (source) {
    case "description":
      return "fits the whole description";
    case "sound":
      return `sounds like “${cue}”`;
    case "relation": {
      // For this source, `cue` is the name of the relation.
      const subjects = clauses
        .filter(({ kind, value, status }) => kind === "relation" && status === "applied" && value[0] === cue)
        .flatMap(({ value }) => value[1]);
      return `${RELATION_PREFIXES[cue]} “${subjects.join("” and “")}”`;
    }
    default:
      if (search.like.includes(cue)) {
        return `more like “${cue}”`;
      }
      return `${weight < 0 ? "away from" : "goes with"} “${cue}”`;
  }
}

function createEntry({ word, lemma, inflections, syllables, definitions }, rowDefinition) {
  const forms = new Set([lemma, ...inflections]).difference(new Set([word]));
  const letterCount = word.match(/[\p{L}\p{N}]/gu)?.length;
  const attributes = [
    syllables && formatCount(syllables, "syllable"),
    letterCount && formatCount(letterCount, "letter"),
    forms.size && `also ${[...forms].join(", ")}`,
  ];
  const senses = definitions
    .filter(({ text }) => text !== rowDefinition)
    .slice(0, MAX_SENSES)
    .map(({ text, part_of_speech }) =>
      createElement("li", {}, createElement("i", {}, part_of_speech ?? ""), ` ${text}`),
    );
  return [createElement("p", {}, attributes.filter(Boolean).join(" · ")), createElement("ul", {}, ...senses)];
}

/** Returns the concordance lines of `word` near its highest-scoring cue or, if there are none, of `word` alone. */
async function loadExamples(word, pendingExplanation) {
  const { shares } = await pendingExplanation.catch(() => ({ shares: [] })); // The first section shows this error.
  const [topContribution] = shares
    .filter(({ cue, source, ally, score }) => source === "row" && !ally && score > 0 && cue !== word)
    .sort((a, b) => b.score - a.score);
  const nearExamples = topContribution ? await fetchExamples(word, MAX_EXAMPLES, topContribution.cue) : [];
  const examples = nearExamples.length ? nearExamples : await fetchExamples(word, MAX_EXAMPLES);
  return examples.length ? [createElement("ul", {}, ...examples.map(createExample))] : [];
}

function createExample({ left, match, right, source }) {
  const citation = source ? [" ", createElement("cite", {}, source)] : [];
  return createElement("li", {}, left, createElement("mark", {}, match), right, ...citation);
}

const formatCount = (count, unit) => `${count} ${unit}${count === 1 ? "" : "s"}`;
