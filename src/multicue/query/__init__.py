"""The query parser: text in, a `Reading` out. `parser.parse_query` is its entry point."""
