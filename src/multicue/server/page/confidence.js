// Formats a confidence: the calibrated probability that a suggestion is the target word. Some rankers return none.

import { createBar, createElement } from "./dom.js";

const MIN_PLAUSIBLE_CONFIDENCE = 0.12;
const MIN_LIKELY_CONFIDENCE = 0.5;
const CONFIDENCE_LABELS = [
  [0.75, "very likely"],
  [MIN_LIKELY_CONFIDENCE, "likely"],
  [MIN_PLAUSIBLE_CONFIDENCE, "possible"],
];

export const isPlausible = ({ confidence }) => confidence >= MIN_PLAUSIBLE_CONFIDENCE;

/** Returns true if the total and each confidence of `suggestions` are defined and below their thresholds. */
export function isLowConfidence(suggestions) {
  const totalConfidence = suggestions.reduce((total, { confidence }) => total + confidence, 0);
  return totalConfidence < MIN_LIKELY_CONFIDENCE && !suggestions.some(isPlausible);
}

export function createConfidenceIndicator({ confidence }) {
  if (confidence === undefined) {
    return [];
  }
  const label = CONFIDENCE_LABELS.find(([threshold]) => confidence >= threshold)?.[1];
  const percentage = `${confidence < 0.01 ? "under 1" : `about ${Math.round(confidence * 100)}`}%`;
  const description = `Confidence: ${percentage}`;
  return [
    createElement("span", { className: label ? "" : "low-confidence" }, label ?? percentage),
    Object.assign(createBar("meter", confidence), { role: "img", ariaLabel: description, title: description }),
  ];
}
