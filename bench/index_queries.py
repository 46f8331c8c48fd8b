"""Times the exact methods on an index against numpy implementations of the same methods."""

from functools import partial

import multicue
from bench.measuring import Report, make_timer, measure_latencies
from bench.peers.methods import NumpyMethods
from bench.workloads import Workloads

METHODS = {
    "ETS, sum": multicue.ETS(aggregate="sum"),
    "ETS, ranks": multicue.ETS(aggregate="ranks"),
    "Leipzig": multicue.Leipzig(),
    "Fused": multicue.Fused(),
}
QUERY_COUNT = 800
MIN_MATCH_FRACTION = 0.95  # Less than 1 because rounding may reorder nearly equal scores.


def run(workloads: Workloads, report: Report) -> None:
    index = workloads.index
    peer = NumpyMethods(index)
    queries = workloads.list_queries(peer.ids)[:QUERY_COUNT]
    baselines = {
        "ETS, sum": partial(peer.find_ets, aggregate="sum"),
        "ETS, ranks": partial(peer.find_ets, aggregate="ranks"),
        "Leipzig": peer.find_leipzig,
        "Fused": peer.find_fused,
    }
    for name, find_with_peer in baselines.items():
        find_with_index = partial(index.find, method=METHODS[name], one_per_lemma=False)
        latencies = measure_latencies(
            {"index": make_timer(find_with_index), "peer": make_timer(find_with_peer)}, queries
        )
        match_flags = [
            [word for word, _ in find_with_index(cues)[:3]] == [word for word, _ in find_with_peer(cues)[:3]]
            for cues in queries[:60]
        ]
        if sum(match_flags) < MIN_MATCH_FRACTION * len(match_flags):
            raise RuntimeError(
                f"{name}: expected the numpy peer to agree on {MIN_MATCH_FRACTION:.0%} of the queries, "
                f"got {sum(match_flags)} of {len(match_flags)}"
            )
        report.add_comparison(
            f"{name} on an index, p50", "µs", latencies["index"].p50, "numpy and scipy", latencies["peer"].p50
        )
