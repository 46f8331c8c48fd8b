"""Fine-tunes the sentence encoder, and writes it with the word vectors as a sidecar of the English model."""
