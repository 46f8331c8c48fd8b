"""The JSON API under /api/. Its requests and responses are those of `multicue find --batch`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from multicue import __version__
from multicue.api.file import FileFinder
from multicue.errors import ArgumentError
from multicue.lexicon.term_lookup import check_weighted_cues
from multicue.protocol import messages
from multicue.protocol.messages import Checkpoint, Request
from multicue.server import transport
from multicue.server.deadline import Deadline, make_threaded_endpoint
from multicue.server.examples import find_examples
from multicue.server.limits import MAX_BATCH_SIZE, MAX_BATCH_WORDS, MAX_EXPLAINED_WORDS, MAX_K
from multicue.server.openapi import build_document
from multicue.server.service import Service
from multicue.server.transport import Parameters
from multicue.utils.arguments import check_integer, format_value


class Api:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._health = {"status": "ok", "version": __version__, "language": service.finder.language} | service.features

    def create_routes(self) -> list[Route]:
        timeout = self._service.request_timeout
        find_endpoint = make_threaded_endpoint(self.find_words, timeout)

        async def dispatch_find(http_request: HttpRequest) -> Response:
            return await (self.answer_batch if http_request.method == "POST" else find_endpoint)(http_request)

        return [
            Route("/api/find", dispatch_find, methods=["GET", "POST"]),
            Route("/api/health", self.get_health),
            Route("/api/explain", make_threaded_endpoint(self.explain_word, timeout)),
            Route("/api/entry", make_threaded_endpoint(self.get_entry, timeout)),
            Route("/api/examples", make_threaded_endpoint(partial(find_examples, self._service), timeout)),
            Route("/api/openapi.json", self.get_openapi_document),
        ]

    def find_words(self, parameters: Parameters, checkpoint: Checkpoint) -> bytes:
        request = messages.parse_query_string(parameters)
        _check_word_counts([request])
        return self._answer_request(request, checkpoint)

    async def answer_batch(self, http_request: HttpRequest) -> Response:
        if parameters := transport.get_parameters(http_request):
            name = format_value(parameters[0][0])
            raise ArgumentError(f"a POST must have its options in the body, but the query string has {name}")
        body = await transport.read_body(http_request)
        deadline = Deadline(http_request, self._service.request_timeout)
        return transport.make_response(await deadline.run_in_thread(lambda: self._answer_body(body, deadline.check)))

    def explain_word(self, parameters: Parameters, checkpoint: Checkpoint) -> dict[str, Any]:
        word, _, query_parameters = self._extract_word(parameters)
        request = messages.parse_query_string(query_parameters)
        options = self._service.merge_options(request.options, checkpoint)
        return messages.serialize_explanation(self._service.finder.explain(request.cues, word, **options))

    def get_entry(self, parameters: Parameters, checkpoint: Checkpoint) -> dict[str, Any]:
        word, member, option_parameters = self._extract_word(parameters)
        for name, _ in option_parameters:
            if name != "offensive":
                raise ArgumentError(f"a parameter of /api/entry must be word or offensive, not {format_value(name)}")
        options = self._service.merge_options(messages.parse_query_string(option_parameters).options, checkpoint)
        return messages.serialize_entry(member.entry(word, offensive=options.get("offensive", False)))

    async def get_health(self, http_request: HttpRequest) -> Response:
        return transport.make_response(self._health)

    def get_openapi_document(self, http_request: HttpRequest) -> Response:
        return transport.make_response(build_document(http_request.scope.get("root_path", ""), self._service.defaults))

    def _answer_request(self, request: Request, checkpoint: Checkpoint) -> bytes:
        options = self._service.merge_options(request.options, checkpoint)
        return messages.answer_request(self._service.finder, request._replace(options=options), checkpoint)

    def _answer_body(self, body: bytes, checkpoint: Checkpoint) -> bytes:
        """Answer the batch in `body`. A malformed query fails the batch; a runtime error is returned at its index."""
        batch = messages.decode_request(body)
        if not isinstance(batch, list):
            raise ArgumentError(
                f'the body must be a list of queries, such as [{{"cues": "bee sweet"}}], not {format_value(batch)}'
            )
        if len(batch) > MAX_BATCH_SIZE:
            raise ArgumentError(f"a batch must have at most {MAX_BATCH_SIZE:,} queries, not {len(batch):,}")
        requests = [_parse_batch_item(position, message) for position, message in enumerate(batch, 1)]
        _check_word_counts(requests)
        responses = []
        for request in requests:
            try:
                responses.append(self._answer_request(request, checkpoint))
            except transport.CLIENT_ERRORS as error:
                responses.append(messages.encode_error(str(error), request.id))
        return b"[" + b",".join(responses) + b"]"

    def _extract_word(self, parameters: Parameters) -> tuple[str, FileFinder, Parameters]:
        """Return the parameter `word`, the member that contains it, and the remaining parameters."""
        words = [text for name, text in parameters if name == "word"]
        if len(words) != 1:
            raise ArgumentError(f"word must be given once, as in word=mocha, not {len(words)} times")
        if (member := self._service.find_member(words[0])) is None:
            raise HTTPException(404, f"word {format_value(words[0])} is not in the vocabulary")
        return words[0], member, [(name, text) for name, text in parameters if name != "word"]


def _parse_batch_item(position: int, message: Any) -> Request:
    try:
        request = messages.parse_request(message)
        check_weighted_cues(request.cues)
        return request
    except ArgumentError as error:
        raise ArgumentError(f"query {position} of the batch: {error}") from error


def _check_word_counts(requests: Sequence[Request]) -> None:
    if (word_count := sum(check_integer("k", request.k, 0, MAX_K) for request in requests)) > MAX_BATCH_WORDS:
        raise ArgumentError(f"the sum of k in a batch must be at most {MAX_BATCH_WORDS:,}, not {word_count:,}")
    if (explained_count := sum(request.k for request in requests if request.explain)) > MAX_EXPLAINED_WORDS:
        raise ArgumentError(
            f"with explain, the sum of k must be at most {MAX_EXPLAINED_WORDS}, not {explained_count:,}"
        )
