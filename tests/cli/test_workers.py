import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from cli.sample_books import HARBOUR, read_files, replace_names

from novel2graph.batch.workers import (
    InlineExecutor,
    ProcessExecutor,
    create_executor,
    prefetch_items,
)
from novel2graph.errors import BookError


def test_worker_crash_fails_only_its_task():
    with closing(ProcessExecutor(2)) as workers:
        getters = [
            workers.submit_task(abs, -1),
            workers.submit_task(os._exit, 1),
            workers.submit_task(abs, -3),
        ]
        with pytest.raises(BookError, match="kept dying"):
            getters[1]()
        assert (getters[0](), getters[2](), workers.submit_task(abs, -4)()) == (1, 3, 4)


def test_close_does_not_wait_for_running_tasks():
    with closing(ProcessExecutor(1)) as workers:
        workers.submit_task(abs, 0)()
        get_result = workers.submit_task(time.sleep, 3600)
        time.sleep(0.1)
    with pytest.raises(BookError):
        get_result()


def test_single_book_uses_inline_executor():
    assert isinstance(create_executor(book_count=1, jobs=8), InlineExecutor)


def test_prefetch_is_bounded():
    consumed = []
    with closing(ProcessExecutor(2)) as workers:
        for number in prefetch_items((consumed.append(n) or n for n in range(1000)), workers):
            assert len(consumed) - number <= workers.prefetch_count + 1
    assert number == 999


@pytest.fixture(name="cluster")
def start_cluster(tmp_path_factory, create_cache_directory):
    """Yield a scheduler and two worker processes with their own directory and cache."""
    from distributed import Client, LocalCluster

    popen_options = {"cwd": tmp_path_factory.mktemp("workers"), "stderr": subprocess.DEVNULL}
    environment = os.environ | {"NOVEL2GRAPH_CACHE": str(create_cache_directory())}
    with (
        LocalCluster(
            n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address=None
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        start = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        start += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        workers = [
            subprocess.Popen([*start, "--name", name], env=environment, **popen_options)
            for name in "ab"
        ]
        try:
            client.wait_for_workers(2, timeout=120)
            yield local, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


@pytest.mark.extras
def test_cluster_with_killed_worker_matches_serial_results(cluster, command, cache, monkeypatch):
    from novel2graph.files import CLASSIFIERS
    from novel2graph.output.directory import OutputDirectory

    local, workers = cluster
    Path("mine").mkdir()
    Path("mine/gender-en.npz").write_bytes((CLASSIFIERS / "gender-en.npz").read_bytes())
    for number in range(14):
        Path(f"book{number}.txt").write_text(replace_names(HARBOUR, harbour=f"pier {number}") * 6)
    books = "book*.txt lost.txt --separate --classifiers mine"
    analyse, draw = f"analyse {books} --format csv,json", f"{books} --format json,gexf"
    command(f"{analyse} --out serial")
    command(f"{draw} --out serial")
    shutil.rmtree(cache)

    def kill_busy_worker_once(directory, *file):
        busy = [w.name for w in list(local.scheduler.workers.values()) if w.processing]
        if busy and all(worker.poll() is None for worker in workers):
            workers["ab".index(busy[0])].kill()
            workers["ab".index(busy[0])].wait()
        return write(directory, *file)

    write = OutputDirectory.write_file
    monkeypatch.setattr(OutputDirectory, "write_file", kill_busy_worker_once)
    scheduler_option = f"--scheduler {local.scheduler_address}"
    status, _, err = command(f"{analyse} {scheduler_option}")
    assert sum(worker.poll() is not None for worker in workers) == 1
    assert status == 1 and "1 of 15 books failed" in err
    monkeypatch.setattr(OutputDirectory, "write_file", write)
    command(f"{draw} {scheduler_option}")
    assert read_files("outputs") == read_files("serial") and "corpus.csv" in read_files("serial")

    for worker in workers:  # A rerun resumes from this machine's cache, and needs no worker.
        worker.kill()
    assert command(f"{books} --format json {scheduler_option} --out again").out.count("Wrote") == 14
