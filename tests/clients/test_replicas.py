"""Several servers on one real PostgreSQL."""

import json
import random
import shutil
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest
from fleet import ROW, TABLE, answering_model, eventually, gauges, long_job, run, status_of

from bench.harness import ROOT, RefusedError, Server, serving
from bench.postgres import cluster
from bench.stress import table

FIXTURES = ROOT / "tests/fixtures"


@pytest.fixture
def database():
    with cluster() as running:
        yield running


@pytest.fixture
def replica(database):
    """Starts one, with more flags if given."""
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(serving("--database-url", database.url, "--lease-s", "2", *flags))


def test_replicas_that_start_together_migrate_once(database, replica):
    with ThreadPoolExecutor(4) as pool:
        servers = list(pool.map(lambda _: replica(), range(4)))
    assert [server.get("/v1/jobs")["results"] for server in servers] == [[]] * 4


def test_a_replica_without_workers_shows_streams_and_cancels_anothers_job(replica):
    front, _ = replica("--workers", "0"), replica()
    job = long_job(front)
    path = f"/v1/jobs/{job['id']}"
    eventually(lambda: front.get(path)["progress"]["elapsed_s"] > job["progress"]["elapsed_s"])
    assert status_of(front, "DELETE", f"/v1/datasets/{job['dataset_id']}") == 409
    assert gauges(front)["hyperplain_jobs_unfinished", None] == 1
    with ThreadPoolExecutor(1) as pool:
        stream = pool.submit(front.send, "GET", f"{path}/events", None, {"Accept": "text/event-stream"})
        assert eventually(lambda: front.get(f"{path}/events")["results"])[0]["bounds"]
        front.send("POST", f"{path}/cancel")
        *progress, end = stream.result().decode().strip().split("\n\n")
    ended = json.loads(end.removeprefix("event: end\ndata: "))
    assert progress and ended["status"] == "cancelled" and ended["model_id"]


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_a_silent_workers_job_runs_elsewhere_and_ends_once(replica, blow):
    first = replica()
    job = long_job(first, seconds=3)
    first.process.send_signal(blow)
    second = replica()
    ended = second.wait(job)
    if blow == signal.SIGSTOP:
        first.process.send_signal(signal.SIGCONT)
        eventually(lambda: "no longer this worker's" in first.log.read_text())
    assert (ended["status"], ended["attempts"]) == ("succeeded", 2) and second.get(f"/v1/jobs/{job['id']}") == ended
    assert [model["id"] for model in second.every("/v1/models")] == [ended["model_id"]]


def test_keys_and_the_queues_cap_hold_across_replicas(replica):
    servers = [replica("--workers", "0", "--max-queued", "5") for _ in range(2)] * 8
    with ThreadPoolExecutor(16) as pool:
        (dataset,) = set(pool.map(lambda own: own.post("/v1/datasets", TABLE, {"Idempotency-Key": "a"})["id"], servers))
        request = {"dataset_id": dataset, "target": "y"}
        assert (
            len(set(pool.map(lambda own: own.post("/v1/jobs", request, {"Idempotency-Key": "a"})["id"], servers))) == 1
        )
        statuses = pool.map(lambda own: status_of(own, "POST", "/v1/jobs", request), servers)
        assert sorted(statuses) == [200] * 4 + [429] * 12


def test_a_dataset_is_either_deleted_or_used(replica):
    one, other = replica("--workers", "0"), replica("--workers", "0")
    with ThreadPoolExecutor(1) as pool:
        for round_ in range(30):
            dataset = one.post("/v1/datasets", TABLE)["id"]
            submitted = pool.submit(status_of, one, "POST", "/v1/jobs", {"dataset_id": dataset, "target": "y"})
            time.sleep(round_ / 3000)
            deleted = status_of(other, "DELETE", f"/v1/datasets/{dataset}")
            assert (submitted.result(), deleted) in [(200, 409), (404, 200), (422, 200)]


def test_a_reader_who_follows_the_cursor_misses_nothing(replica):
    servers = [replica("--workers", "0") for _ in range(2)]
    files = [table(random.Random(n), 30_000 if n % 5 == 0 else 20) for n in range(40)]
    seen = []
    with ThreadPoolExecutor(8) as pool:
        uploads = [pool.submit(servers[n % 2].post, "/v1/datasets", file) for n, file in enumerate(files)]
        after = 0
        while True:
            had_ended = all(upload.done() for upload in uploads)
            page = servers[0].get(f"/v1/datasets?limit=1&after={after}")
            if page["next"] or had_ended:
                seen.append(page["results"][0]["id"])
                after = page["next"]
            if after is None:
                break
    assert sorted(seen) == sorted(upload.result()["id"] for upload in uploads)


def test_a_job_of_a_newer_version_is_left_in_the_queue(database, replica):
    front = replica("--workers", "0")
    dataset = front.post("/v1/datasets", TABLE)
    newer, usual = front.submit(dataset), front.submit(dataset)
    database.sql(f"""UPDATE jobs SET request = '{{"target": "y", "novelty": 1}}' WHERE id = '{newer["id"]}'""")
    assert replica().wait(usual)["status"] == "succeeded"
    assert database.sql(f"SELECT status, attempts FROM jobs WHERE id = '{newer['id']}'") == "queued|0"


def test_a_model_of_a_newer_version_waits_for_the_upgrade(database, replica):
    model = replica().train(TABLE)["model_id"]
    database.sql("UPDATE models SET origin = jsonb_set(origin::jsonb, '{request,novelty}', '1')::text")
    assert status_of(replica(), "GET", f"/v1/models/{model}") == 503


def test_changes_and_counts_reach_every_replica(replica):
    one, other = replica(), replica()
    odd_name = 'a "step"\\'
    file = TABLE.replace(b"step", b'"a ""step""\\"', 1)
    models = [one.train(file)["model_id"] for _ in range(2)]
    body = {"rows": [ROW | {odd_name: 5}]}
    for model in models:
        one.send("PUT", "/v1/aliases/live", {"model_id": model})
        eventually(lambda model=model: other.post("/v1/models/live/predict", body)["model_id"] == model)
    one.post("/v1/models/live/predict", {"rows": body["rows"] * 9})
    eventually(lambda: other.get("/v1/models/live/drift")["rows"] == 10)
    assert gauges(other)["hyperplain_drift_column_psi", odd_name] > 0.25
    one.send("DELETE", f"/v1/models/{models[0]}")
    eventually(lambda: status_of(other, "POST", f"/v1/models/{models[0]}/predict", body) == 404)


def test_warm_models_outlast_an_outage_and_all_recovers(database, replica):
    server = replica()
    first, second = (server.train(TABLE)["model_id"] for _ in range(2))
    server.send("PUT", "/v1/aliases/live", {"model_id": first})
    assert answering_model(server, "live") == first
    job = long_job(server, seconds=2)
    database.crash()
    for method, path, body in [("PUT", "/v1/aliases/live", {"model_id": second}), ("POST", "/v1/datasets", TABLE)]:
        with pytest.raises(RefusedError) as refusal:
            server.send(method, path, body)
        assert (refusal.value.status, refusal.value.retry_after) == (503, "1")
    eventually(lambda: answering_model(server, "live") == first and not gauges(server)["hyperplain_database_up", None])
    assert server.get("/readyz") and server.get("/v2/health/ready")["ready"]

    # A move of which the replica cannot hear.
    server.process.send_signal(signal.SIGSTOP)
    database.start()
    database.sql(f"UPDATE aliases SET model_id = '{second}'")
    server.process.send_signal(signal.SIGCONT)
    eventually(lambda: answering_model(server, "live") == second)
    ended = server.wait(job)
    assert (ended["status"], ended["attempts"]) == ("succeeded", 1)
    assert server.get(f"/v1/models/{first}/drift")["rows"] >= 2


def test_a_write_that_waits_for_a_lock_holds_up_no_prediction(database, replica):
    server = replica()
    model = server.train(TABLE)["model_id"]
    server.send("PUT", "/v1/aliases/live", {"model_id": model})
    assert answering_model(server, "live") == model
    with ThreadPoolExecutor(1) as pool, psycopg.connect(database.url) as connection:
        connection.execute("LOCK TABLE aliases, models, drift_counts")
        deleted = pool.submit(status_of, server, "DELETE", "/v1/aliases/live")
        eventually(lambda: database.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") != "0")
        assert answering_model(server, "live") == model and not deleted.done()
    assert deleted.result() == 200


def test_one_session_of_a_replica_waits_for_the_turn(database, replica):
    """Each that waited would hold up all others if the replica froze."""
    server = replica("--workers", "0")
    request = {"dataset_id": server.post("/v1/datasets", TABLE)["id"], "target": "y"}
    with ThreadPoolExecutor(12) as pool, psycopg.connect(database.url) as connection:
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(b"hyperpln")])
        statuses = [pool.submit(status_of, server, "POST", "/v1/jobs", request) for _ in range(12)]
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        eventually(lambda: database.sql(waiting) != "0")
        assert all(server.get("/v1/jobs")["results"] == [] and database.sql(waiting) == "1" for _ in range(10))
    assert [status.result() for status in statuses] == [200] * 12


def test_deleting_a_model_does_not_clash_with_storing_its_counts(replica):
    one, other = replica(), replica()
    model = one.get(f"/v1/models/{one.train(TABLE)['model_id']}")
    with ThreadPoolExecutor(1) as pool:
        for round_ in range(40):
            copy = one.post("/v1/models", model)["id"]
            for _ in range(round_ % 2):
                answering_model(one, copy)
                one.get(f"/v1/models/{copy}/drift")
            answering_model(one, copy)
            stored = pool.submit(status_of, one, "GET", f"/v1/models/{model['id']}/drift")
            assert (status_of(other, "DELETE", f"/v1/models/{copy}"), stored.result()) == (200, 200)


def test_an_outage_while_a_table_loads_does_not_count_against_its_job(database, replica):
    front = replica("--workers", "0")
    job = front.submit(front.post("/v1/datasets", TABLE))
    with closing(psycopg.connect(database.url)) as connection:
        connection.execute("LOCK TABLE dataset_chunks")
        worker = replica()
        eventually(lambda: database.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") != "0")
        database.crash()
    eventually(lambda: "did not load" in worker.log.read_text())
    database.start()
    eventually(lambda: database.sql("SELECT status, attempts, interruptions FROM jobs") == "succeeded|2|0")
    assert worker.get(f"/v1/jobs/{job['id']}")["model_id"]


def test_a_replica_that_stops_reports_no_outage(replica):
    for _ in range(12):
        server = replica("--workers", "0")
        server.get("/v1/jobs")
        server.process.terminate()
        assert server.process.wait() == 0 and "is down" not in server.log.read_text()


def assert_answers_as_its_folder_does(release, replica):
    """tests/server/upgrade.rs holds the folder's answers to those that were recorded."""
    shared = replica("--workers", "0")
    record = json.loads((release / "replies.json").read_text())
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        shutil.copy(release / "hyperplain.sqlite", folder)
        local = Server(Path(folder), "--workers", "0")
        stack.callback(local.kill)
        for exchange in record["exchanges"]:
            request = ("POST" if exchange.get("body") else "GET", exchange["path"], exchange.get("body"))
            assert shared.send(*request) == local.send(*request), request
    assert replica().wait(shared.get(f"/v1/jobs/{record['unfinished_job']['id']}"))["status"] == "succeeded"
    assert shared.train(TABLE)["model_id"] == shared.every("/v1/models")[-1]["id"]


@pytest.mark.parametrize("release", sorted(FIXTURES.glob("format-*")), ids=lambda release: release.name)
def test_a_released_data_folder_is_copied_with_every_id(database, replica, tmp_path, release):
    shutil.copy(release / "hyperplain.sqlite", tmp_path)
    command = ["copy", "--data-dir", tmp_path, "--database-url", database.url]
    assert "models: " in run(*command).stdout
    assert (tmp_path / "hyperplain.sqlite").read_bytes() == (release / "hyperplain.sqlite").read_bytes()
    assert "not empty" in run(*command).stderr
    assert_answers_as_its_folder_does(release, replica)


def test_a_database_whose_items_were_all_deleted_counts_as_empty(database, replica, tmp_path):
    server = replica()
    server.send("DELETE", f"/v1/datasets/{server.post('/v1/datasets', TABLE)['id']}")
    shutil.copy(FIXTURES / "format-1/hyperplain.sqlite", tmp_path)
    assert "datasets: 1" in run("copy", "--data-dir", tmp_path, "--database-url", database.url).stdout


def test_a_folder_in_use_is_not_copied(database):
    with serving() as server:
        assert "another server" in run("copy", "--data-dir", server.folder, "--database-url", database.url).stderr


@pytest.mark.parametrize("dump", sorted(FIXTURES.glob("*/postgres.sql")), ids=lambda dump: dump.parent.name)
def test_every_released_postgresql_database_opens(database, replica, dump):
    with psycopg.connect(database.url) as connection:
        connection.execute(dump.read_text())
    assert_answers_as_its_folder_does(dump.parent, replica)
