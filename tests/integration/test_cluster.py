import pytest
from distributed import LocalCluster

from multicue import MulticueError
from multicue.indexing import cluster as cluster_module
from tests.helpers.samples import generate_topical_text
from tests.helpers.small_budget import shrink_budget


@pytest.fixture
def cluster_build(build, monkeypatch):
    """Return a function that builds on a cluster, and calls `inject_fault` after the first shard is counted."""
    shrink_budget(monkeypatch, shard_tokens=1000)
    monkeypatch.setattr(cluster_module, "NO_WORKERS_TIMEOUT", 0.3)
    monkeypatch.setattr(cluster_module, "POLL_INTERVAL", 0.1)

    def build_on_cluster(inject_fault):
        def handle_progress(stage, completed, total):
            if (stage, completed) == ("counting shards", 1):
                inject_fault(cluster)

        settings = {"n_workers": 2, "threads_per_worker": 1, "processes": False, "silence_logs": 50}
        with LocalCluster(protocol="tcp://", host="127.0.0.1", dashboard_address=None, **settings) as cluster:
            return build(
                generate_topical_text(), min_pair_count=2, scheduler=cluster.scheduler_address, progress=handle_progress
            )

    return build_on_cluster


def test_cluster_gives_same_bytes_after_worker_failure(build, cluster_build):
    def remove_worker(cluster):
        cluster.sync(cluster.scheduler.remove_worker, cluster.workers[0].address, stimulus_id="lost")
        assert len(cluster.scheduler.workers) == 1

    assert (
        cluster_build(remove_worker).path.read_bytes()
        == build(generate_topical_text(), min_pair_count=2).path.read_bytes()
    )


def test_build_fails_without_workers(cluster_build):
    with pytest.raises(MulticueError, match=r"has had no workers for 0\.3 s"):
        cluster_build(lambda cluster: cluster.scale(0))


def test_build_fails_when_scheduler_closes(cluster_build):
    with pytest.raises(MulticueError, match="closed during the build"):
        cluster_build(LocalCluster.close)
