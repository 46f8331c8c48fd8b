"""Serves `find` in a worker process, which may run another release or be restricted to another SIMD width."""

import json
import sys
from functools import partial

import multicue
from bench.peers.worker import serve_requests

if __name__ == "__main__":
    path, method_name, settings = json.loads(sys.argv[1])
    find = multicue.load(path).prefault().find
    if method_name:
        find = partial(find, method=getattr(multicue, method_name)(**settings), one_per_lemma=False)
    serve_requests(find)
