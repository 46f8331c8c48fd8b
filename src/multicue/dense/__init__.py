"""Dense retrieval: a sentence encoder, an embedding index and a linear reranker."""
