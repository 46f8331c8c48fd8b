"""Limits on the size and the duration of one request."""

MAX_HEAD_BYTES = 128 * 1024  # The maximum size of the request line and the headers.
MAX_QUERY_STRING_BYTES = 32 * 1024
MAX_BODY_BYTES = 1024 * 1024
MAX_BATCH_SIZE = 1000
MAX_K = 1000  # MAX_K equals the limit of `max` in the Datamuse protocol.
MAX_BATCH_WORDS = 20_000  # The maximum sum of `k` over a batch.
MAX_EXPLAINED_WORDS = 100  # Explaining a word costs one query.
MAX_EXAMPLES = 100  # The maximum `k` of /api/examples.
MAX_CONSTRAINTS = 10  # Each constraint of a /words request costs one query.

REQUEST_TIMEOUT_SECONDS = 4.0  # The timeout for computing a response after the request has been received.
IO_TIMEOUT_SECONDS = 10.0  # The timeout for reading a head or a body, a blocked write and an idle connection.
SHUTDOWN_TIMEOUT_SECONDS = 5  # The timeout for requests in progress at SIGTERM or SIGINT.
