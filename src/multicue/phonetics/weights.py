"""Weights of phonetic similarity. `python -m recipes.sounds.fitting` prints all but the two thresholds."""

# Feature weights for (a dictionary word, an out-of-vocabulary spelling).
FEATURE_WEIGHTS = {
    "phonemes": (0.049, 0.151),
    "manners": (0.108, 0.143),
    "consonants": (0.056, 0.190),
    "stressed vowel": (0.020, 0.026),
    "first phoneme": (0.000, 0.067),
    "prefix": (0.147, 0.110),
    "suffix": (0.129, 0.115),
    "syllables": (0.015, 0.025),
    "letters": (0.474, 0.173),
}

# Among 0, 0.25, 0.3, 0.35, 0.4 and 0.45, this maximized the likelihood when fitting the WEIGHT_WITH_* values.
BASELINE_SIMILARITY = 0.3
# Set by inspection, so that a good semantic match outranks the `sounds_like` word unless that matches too.
MAX_SELF_SIMILARITY = 0.5

# Weight of the evidence relative to a cue score and a description score, and of similarity relative to log frequency.
WEIGHT_WITH_CUES = 11.2
WEIGHT_WITH_DESCRIPTION = 24.6
WEIGHT_WITH_FREQUENCY = 30.2
