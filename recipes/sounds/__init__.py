"""Builds english.sounds from CMUdict, and fits the weights of phonetic similarity."""
