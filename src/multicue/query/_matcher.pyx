"""Tokens, and the compiled expressions that `grammar.py` matches against them.

An expression maps a set of partial matches to the set of their extensions, so it finds them all with no backtracking.
"""

cimport cython
from libc.stdint cimport int8_t
from libcpp.vector cimport vector

cdef enum:
    NO_CAPTURE = -1
    UNKNOWN = -1


@cython.final
@cython.no_gc
@cython.freelist(64)
cdef class Token:
    """`word` is what the grammar's literals match: it has no apostrophe, and its spelling may have been corrected.

    `text` is the input text in lower case, without quotation marks or an affix's hyphen.
    """

    cdef readonly str word, text, kind
    cdef readonly Py_ssize_t start, end

    def __init__(self, str word, str text, Py_ssize_t start, Py_ssize_t end, str kind="word"):
        self.word, self.text, self.start, self.end, self.kind = word, text, start, end, kind

    def replace(self, *, word=None, end=None, kind=None):
        return Token(word or self.word, self.text, self.start, end or self.end, kind or self.kind)


def append_ascii_words(list tokens not None, str text not None, Py_ssize_t offset):
    """Append a token for each space-delimited run of ASCII letters from `offset`. Return the next offset."""
    cdef Py_ssize_t end, size = len(text)
    cdef Token token
    while True:
        while offset < size and text[offset] == " ":
            offset += 1
        end = offset
        while end < size and ("a" <= text[end] <= "z" or "A" <= text[end] <= "Z"):
            end += 1
        if end == offset or (end < size and text[end] not in " ,"):
            return offset
        token = Token.__new__(Token)
        token.word = token.text = text[offset:end].lower()
        token.start, token.end, token.kind = offset, end, "word"
        tokens.append(token)
        offset = end


cdef struct State:
    Py_ssize_t end      # `end` is the index after the last matched token.
    Py_ssize_t capture  # `capture` is the index of the last capture in `TokenBuffer.captures`, or NO_CAPTURE.


cdef struct Capture:
    Py_ssize_t name_index, start, end, previous_index


@cython.final
cdef class TokenBuffer:
    """A list of tokens to match against. It caches the result of each predicate at each token."""

    cdef list tokens, capture_names
    cdef Py_ssize_t size
    cdef vector[int8_t] predicate_results
    cdef vector[Capture] captures

    def __init__(self, list tokens not None, Py_ssize_t predicate_count, list capture_names not None):
        self.tokens, self.size, self.capture_names = tokens, len(tokens), capture_names
        self.predicate_results.assign(predicate_count * self.size, UNKNOWN)

    def find_next(self, list expressions not None, Py_ssize_t start, Py_ssize_t stop):
        """Return the first index in [start, stop) at which any of `expressions` matches, and the matches there.

        Each match is (end, expression index, captures), by descending end. No match includes the last token.
        """
        cdef vector[State] initial_states, states
        cdef Py_ssize_t index, expression_index
        cdef Expression expression
        cdef list matches = []
        for index in range(max(start, 0), min(stop, self.size)):
            initial_states.assign(1, State(index, NO_CAPTURE))
            for expression_index, expression in enumerate(expressions):
                states.clear()
                self.captures.clear()
                expression.extend_states(self, initial_states, states)
                for state in states:
                    matches.append((state.end, expression_index, self.list_captures(state.capture)))
            if matches:
                matches.sort(key=get_negative_end)
                return index, matches
        return stop, matches

    cdef tuple list_captures(self, Py_ssize_t index):
        cdef list captures = []
        while index != NO_CAPTURE:
            capture = self.captures[index]
            captures.append((self.capture_names[capture.name_index], capture.start, capture.end))
            index = capture.previous_index
        captures.reverse()
        return tuple(captures)


def get_negative_end(tuple match):
    return -<Py_ssize_t>match[0]


cdef class Expression:
    """If `is_nullable` is false, a match starts with one of `first_words` or of `first_terminals`."""

    cdef frozenset first_words
    cdef tuple first_terminals
    cdef bint is_nullable

    cdef compute_first_set(self, items, bint is_nullable):
        cdef Expression item
        self.first_words, self.first_terminals, self.is_nullable = frozenset(), (), is_nullable
        for item in items:
            self.first_words |= item.first_words
            self.first_terminals = tuple(dict.fromkeys(self.first_terminals + item.first_terminals))

    cdef bint can_start(self, TokenBuffer buffer, Py_ssize_t index) except -1:
        if self.is_nullable or (<Token?>buffer.tokens[index]).word in self.first_words:
            return True
        for terminal in self.first_terminals:
            if (<Terminal>terminal).accepts_token(buffer, index):
                return True
        return False

    cdef int extend_states(self, TokenBuffer buffer, const vector[State]& states, vector[State]& results) except -1:
        """Append to `results` every extension of each of `states` by this expression."""
        raise NotImplementedError


@cython.final
cdef class Literal(Expression):
    def __init__(self, frozenset words not None):
        self.first_words, self.first_terminals = words, ()

    cdef int extend_states(self, TokenBuffer buffer, const vector[State]& states, vector[State]& results) except -1:
        cdef size_t i
        for i in range(states.size()):
            if states[i].end + 1 < buffer.size and self.can_start(buffer, states[i].end):
                results.push_back(State(states[i].end + 1, states[i].capture))
        return 0


@cython.final
cdef class Terminal(Expression):
    """Calls `predicate` only for a token of one of `kinds`, whose text has at most `max_length` characters."""

    cdef Py_ssize_t predicate_index, width, max_length
    cdef frozenset kinds
    cdef object predicate

    def __init__(
        self, Py_ssize_t predicate_index, Py_ssize_t width, frozenset kinds not None, Py_ssize_t max_length, predicate
    ):
        self.predicate_index, self.width, self.kinds = predicate_index, width, kinds
        self.max_length, self.predicate = max_length, predicate
        self.first_words, self.first_terminals = frozenset(), (self,)

    cdef bint accepts_token(self, TokenBuffer buffer, Py_ssize_t index) except -1:
        cdef int8_t* result
        cdef Token token
        if index + self.width >= buffer.size:
            return False
        result = &buffer.predicate_results.at(self.predicate_index * buffer.size + index)
        if result[0] == UNKNOWN:
            token = buffer.tokens[index]
            result[0] = (
                len(token.text) <= self.max_length
                and token.kind in self.kinds
                and (self.predicate is None or bool(self.predicate(buffer.tokens, index)))
            )
        return result[0]

    cdef int extend_states(self, TokenBuffer buffer, const vector[State]& states, vector[State]& results) except -1:
        cdef size_t i
        for i in range(states.size()):
            if self.accepts_token(buffer, states[i].end):
                results.push_back(State(states[i].end + self.width, states[i].capture))
        return 0


@cython.final
cdef class Sequence(Expression):
    cdef tuple items

    def __init__(self, items):
        self.items = tuple(items)
        required_indexes = [index for index, item in enumerate(self.items) if not (<Expression?>item).is_nullable]
        first_items = self.items[: required_indexes[0] + 1] if required_indexes else self.items
        self.compute_first_set(first_items, not required_indexes)

    cdef int extend_states(self, TokenBuffer buffer, const vector[State]& states, vector[State]& results) except -1:
        cdef vector[State] current_states, extended_states
        cdef const vector[State]* source_states = &states
        cdef Expression item
        if states.size() == 1 and not self.can_start(buffer, states[0].end):
            return 0
        for item in self.items:
            extended_states.clear()
            item.extend_states(buffer, source_states[0], extended_states)
            if extended_states.empty():
                return 0
            current_states.swap(extended_states)
            source_states = &current_states
        results.insert(results.end(), current_states.begin(), current_states.end())
        return 0


@cython.final
cdef class Choice(Expression):
    cdef tuple alternatives

    def __init__(self, alternatives):
        self.alternatives = tuple(alternatives)
        self.compute_first_set(self.alternatives, any([(<Expression?>item).is_nullable for item in self.alternatives]))

    cdef int extend_states(self, TokenBuffer buffer, const vector[State]& states, vector[State]& results) except -1:
        cdef Expression alternative
        if states.size() == 1 and not self.can_start(buffer, states[0].end):
            return 0
        for alternative in self.alternatives:
            alternative.extend_states(buffer, states, results)
        return 0


@cython.final
cdef class Repetition(Expression):
    cdef Expression item
    cdef Py_ssize_t max_count

    def __init__(self, Expression item not None, Py_ssize_t max_count):
        self.item, self.max_count = item, max_count
        self.compute_first_set([item], True)

    cdef int extend_states(self, TokenBuffer buffer, const vector[State]& states, vector[State]& results) except -1:
        cdef vector[State] current_states, extended_states
        cdef const vector[State]* source_states = &states
        cdef size_t i, first_index = results.size()
        if self.max_count == 1:
            self.item.extend_states(buffer, states, results)
        for _ in range(self.max_count if self.max_count > 1 else 0):
            extended_states.clear()
            self.item.extend_states(buffer, source_states[0], extended_states)
            if extended_states.empty():
                break
            deduplicate_by_end(extended_states, current_states)
            results.insert(results.begin() + first_index, current_states.begin(), current_states.end())
            source_states = &current_states
        for i in range(states.size()):
            results.push_back(states[i])
        return 0


cdef void deduplicate_by_end(const vector[State]& states, vector[State]& distinct_states) except *:
    """Copy the first of `states` with each `end` to `distinct_states`, to prevent exponential growth."""
    cdef size_t i, j
    distinct_states.clear()
    for i in range(states.size()):
        for j in range(distinct_states.size()):
            if distinct_states[j].end == states[i].end:
                break
        else:
            distinct_states.push_back(states[i])


@cython.final
cdef class Group(Expression):
    """Captures the token range of `item` under the name `capture_names[name_index]`."""

    cdef Py_ssize_t name_index
    cdef Expression item

    def __init__(self, Py_ssize_t name_index, Expression item not None):
        self.name_index, self.item = name_index, item
        self.compute_first_set([item], item.is_nullable)

    cdef int extend_states(self, TokenBuffer buffer, const vector[State]& states, vector[State]& results) except -1:
        cdef vector[State] single_state
        cdef size_t i, j, first_index
        for i in range(states.size()):
            first_index = results.size()
            if states.size() > 1:
                single_state.assign(1, states[i])
                self.item.extend_states(buffer, single_state, results)
            else:
                self.item.extend_states(buffer, states, results)
            for j in range(first_index, results.size()):
                buffer.captures.push_back(
                    Capture(self.name_index, states[i].end, results[j].end, results[j].capture)
                )
                results[j].capture = buffer.captures.size() - 1
        return 0
