"""A replica whose PostgreSQL moves, turns read-only, or is not what it should be."""

import socket
import socketserver
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psycopg
import pytest
from fleet import TABLE, answering_model, eventually, gauges, long_job, run, status_of

from bench.harness import PROGRAM, free_port, serving
from bench.postgres import USER, cluster

# A job's last seconds, and then all its tries to store its model in a database that counts as up.
LONGER_THAN_A_JOB_TRIES_S = 22


@pytest.fixture
def database():
    with cluster() as running:
        yield running


@contextmanager
def endpoint(database):
    """A provider's address for its primary. Setting `port` sends new connections elsewhere, and open ones stay."""

    def copy(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", self.server.port)) as upstream:
                for own in (upstream, self.request):
                    own.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=copy, args=(upstream, self.request), daemon=True).start()
                copy(self.request, upstream)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads, proxy.port = True, database.port
        proxy.url = database.url.replace(str(database.port), str(proxy.server_address[1]))
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy
        proxy.shutdown()


def listener_of(database):
    """The process of a lone replica's listener, which is its oldest."""
    return database.sql(
        "SELECT pid FROM pg_stat_activity WHERE application_name = 'hyperplain' ORDER BY backend_start LIMIT 1"
    )


def refusal_of(url):
    refused = run("serve", "--listen", "127.0.0.1:0", "--database-url", url)
    assert refused.returncode
    return refused.stderr


@pytest.mark.parametrize("pool_moves", [True, False])
def test_a_replica_follows_a_switchover_that_leaves_the_old_primary_up(database, pool_moves):
    with endpoint(database) as address, serving("--database-url", address.url) as server:
        first, second = (server.train(TABLE)["model_id"] for _ in range(2))
        server.send("PUT", "/v1/aliases/live", {"model_id": first})
        assert answering_model(server, "live") == first
        with cluster(standby_of=database) as new:
            new.run("pg_ctl", "-D", "data", "promote")
            address.port = new.port
            if pool_moves:
                others = f"application_name = 'hyperplain' AND pid <> {listener_of(database)}"
                database.sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
            with serving("--database-url", new.url) as other:
                for model in (second, first):
                    other.send("PUT", "/v1/aliases/live", {"model_id": model})
                    eventually(lambda model=model: answering_model(server, "live") == model)
            assert "now leads to another server" in server.log.read_text()
            assert server.train(TABLE)["model_id"] in new.sql("SELECT id FROM models")


@pytest.mark.parametrize("scope", ["SYSTEM", "DATABASE postgres"])
def test_a_read_only_primary_is_an_outage_and_costs_no_model(database, scope):
    with serving("--database-url", database.url, "--lease-s", "2") as server:
        model = server.train(TABLE)["model_id"]
        assert answering_model(server, model) == model
        job = long_job(server, seconds=5)
        with psycopg.connect(database.url, autocommit=True) as admin:
            admin.execute("SET default_transaction_read_only = off")
            admin.execute(f"ALTER {scope} SET default_transaction_read_only = on")
            admin.execute("SELECT pg_reload_conf()")
            eventually(lambda: not gauges(server)["hyperplain_database_up", None])
            time.sleep(LONGER_THAN_A_JOB_TRIES_S)
            assert answering_model(server, model) == model and status_of(server, "POST", "/v1/datasets", TABLE) == 503
            assert "read-only" in server.log.read_text()
            admin.execute(f"ALTER {scope} RESET default_transaction_read_only")
            admin.execute("SELECT pg_reload_conf()")
        eventually(lambda: gauges(server)["hyperplain_database_up", None])
        ended = server.wait(job)
        assert (ended["status"], ended["attempts"]) == ("succeeded", 1) and ended["model_id"]


def test_a_password_that_is_refused_for_a_while_is_an_outage(database):
    database.sql("CREATE USER app SUPERUSER PASSWORD 'old'")
    rules = database.data / "pg_hba.conf"
    rules.write_text("host all app 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    database.sql("SELECT pg_reload_conf()")
    with serving("--database-url", database.url.replace("postgres@", "app:old@")) as server:
        job = long_job(server, seconds=3)
        database.sql("ALTER USER app PASSWORD 'new'")
        # The session that listens stays, so the replica learns of it only when it needs another.
        others = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'app'"
        database.sql(f"{others} AND pid <> {listener_of(database)}")
        assert {status_of(server, "GET", "/v1/jobs") for _ in range(20)} == {503}
        eventually(lambda: "takes no new connections" in server.log.read_text())
        time.sleep(LONGER_THAN_A_JOB_TRIES_S)
        database.sql("ALTER USER app PASSWORD 'old'")
        eventually(lambda: status_of(server, "GET", "/v1/jobs") == 200)
        assert server.wait(job)["model_id"]


def test_the_urls_of_providers_are_honoured_or_refused_with_a_hint(database):
    usual = "connect_timeout=10&target_session_attrs=read-write&channel_binding=prefer&gssencmode=disable&keepalives=1"
    with serving("--database-url", f"{database.url}?{usual}") as server:
        server.train(TABLE)
    for name, versions in [("newer", "20240101"), ("same", "1")]:
        database.sql(f"CREATE SCHEMA {name}; CREATE TABLE {name}._sqlx_migrations (LIKE _sqlx_migrations)")
        database.sql(f"INSERT INTO {name}._sqlx_migrations VALUES ({versions}, 'users', now(), true, 'x', 1)")
    with cluster(standby_of=database) as standby, socket.create_server(("127.0.0.1", 0)) as silent:
        faults = {
            standby.url: "standby, which takes no writes",
            database.url.replace("@", "@127.0.0.1:1,"): "several hosts",
            f"{database.url}?host=127.0.0.1,localhost": "several hosts",
            f"{database.url}?target_session_attrs=standby": "must be one of any, read-write, primary",
            f"{database.url}?application_name=api#1&sslmode=verify-full": "Write that as %23",
            f"{database.url}?connect_timeout=soon": "connect_timeout, or PGCONNECT_TIMEOUT, cannot be read",
            f"{database.url}?channel_binding=require": "does not support TLS",
            f"{database.url}?channel_binding=require&sslmode=disable": "needs TLS",
            f"{database.url}?options=-csearch_path%3Dnewer": "another program's",
            f"{database.url}?options=-csearch_path%3Dsame": "another program's",
            f"postgres://127.0.0.1:{silent.getsockname()[1]}/none?connect_timeout=1": "timed out",
        }
        with ThreadPoolExecutor(len(faults)) as pool:
            for message, hint in zip(pool.map(refusal_of, faults), faults.values(), strict=True):
                assert hint in message
    database.sql("INSERT INTO _sqlx_migrations VALUES (99, 'later', now(), true, 'x', 1)")
    assert "newer version of hyperplain" in refusal_of(database.url)


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_a_pooler_must_pass_notifications_on(database, mode):
    port, settings = free_port(), database.folder / "pgbouncer.ini"
    settings.write_text(
        f"[databases]\npostgres = host=127.0.0.1 port={database.port} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n"
        f"listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = {mode}\n"
        "ignore_startup_parameters = extra_float_digits\n"
    )
    url = database.url.replace(str(database.port), str(port))
    with subprocess.Popen(["/usr/sbin/pgbouncer", "--quiet", settings], user=USER) as pooler:
        try:
            if mode == "session":
                with serving("--database-url", url) as server:
                    server.train(TABLE)
            else:
                assert "pooler in session mode" in refusal_of(url)
        finally:
            pooler.kill()


def test_a_replica_that_waits_to_migrate_stops_when_it_is_told_to(database):
    with serving("--database-url", database.url):
        pass
    command = [PROGRAM, "serve", "--listen", "127.0.0.1:0", "--database-url", database.url]
    with psycopg.connect(database.url) as connection:
        connection.execute("LOCK TABLE _sqlx_migrations")
        with subprocess.Popen(command) as replica:
            eventually(lambda: database.sql("SELECT count(*) FROM pg_locks WHERE NOT granted") != "0")
            replica.terminate()
            try:
                assert replica.wait(30) == 0
            finally:
                replica.kill()
