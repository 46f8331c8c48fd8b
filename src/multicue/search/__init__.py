"""The search engine: options, filters, rankers and the content policy."""
