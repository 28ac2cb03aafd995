"""TLS between a replica and a real PostgreSQL."""

import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from fleet import TABLE, eventually, run, status_of

from bench.harness import serving
from bench.postgres import USER, cluster

PASSWORD = "very-secret-word"
KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"


@pytest.fixture
def keys():
    """Three roots, of which `public` stands for the system's. Each has signed a server's and a client's certificate."""
    with tempfile.TemporaryDirectory() as folder:

        def openssl(command):
            subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)

        def issue(name, root, subject, extensions):
            openssl(f"req {KEY} -subj /CN={subject} -keyout {name}.key -out {name}.csr")
            openssl(f"x509 -req -in {name}.csr -CA {root}.crt -CAkey {root}.key -out {name}.crt {extensions}")

        Path(folder, "names").write_text("subjectAltName=DNS:localhost\n")
        for root in ("own", "other", "public"):
            openssl(
                f"req -x509 {KEY} -subj /CN={root} -addext subjectAltName=DNS:localhost -keyout {root}.key -out {root}.crt"
            )
            issue(f"{root}-server", root, "localhost", "-extfile names")
            issue(f"{root}-client", root, "postgres", "-extfile names")
        issue("version-1", "own", "localhost", "")
        for path in [folder, *Path(folder).iterdir()] if USER else []:
            shutil.chown(path, USER)
        yield Path(folder)


@contextmanager
def secured(keys, certificate, method="scram-sha-256"):
    files = {"ssl_cert_file": f"{keys}/{certificate}.crt", "ssl_key_file": f"{keys}/{certificate}.key"}
    with cluster(ssl="on", ssl_ca_file=f"{keys}/own.crt", **files) as database:
        database.sql(f"ALTER USER postgres PASSWORD '{PASSWORD}'")
        (database.data / "pg_hba.conf").write_text(f"local all all trust\nhostssl all all 127.0.0.1/32 {method}\n")
        database.crash()
        database.start()
        database.url = f"postgres://postgres@/postgres?host={database.folder}&port={database.port}"
        yield database, f"postgres://postgres:{PASSWORD}@localhost:{database.port}/postgres"


def assert_refused(*faults):
    """Each fault is a URL, variables, and a part of the message."""

    def start(fault):
        return run("serve", "--listen", "127.0.0.1:0", "--database-url", fault[0], env=os.environ | fault[1])

    with ThreadPoolExecutor(len(faults)) as pool:
        for refused, fault in zip(pool.map(start, faults), faults, strict=True):
            assert refused.returncode and fault[2] in refused.stderr and PASSWORD not in refused.stderr, fault


def test_tls_is_verified_and_the_password_is_never_shown(keys):
    with secured(keys, "own-server") as (_, plain):
        url = f"{plain}?sslmode=verify-full&sslrootcert={keys}/own.crt"
        with serving("--database-url", url, "--log", "trace") as server:
            server.train(TABLE)
            assert PASSWORD not in server.log.read_text()
        by_address = url.replace("localhost", "127.0.0.1")
        for accepted in (f"{plain}?sslmode=require", by_address.replace("verify-full", "require")):
            with serving("--database-url", accepted) as server:
                assert len(server.every("/v1/jobs")) == 1
        (keys / ".postgresql").mkdir()
        shutil.copy(keys / "other.crt", keys / ".postgresql/root.crt")
        (keys / "revoking/.postgresql").mkdir(parents=True)
        (keys / "revoking/.postgresql/root.crl").touch()
        other, untrusted = f"{keys}/other.crt", "No trusted root has signed"
        assert_refused(
            (url.replace("own.crt", "other.crt"), {}, untrusted),
            (f"{plain}?sslmode=require&sslrootcert={other}", {}, untrusted),
            (f"{plain}?sslrootcert={other}", {}, untrusted),
            (plain, {"PGSSLMODE": "require", "PGSSLROOTCERT": other}, untrusted),
            (f"{plain}?sslmode=require", {"HOME": str(keys)}, untrusted),
            (f"{plain}?sslmode=require&channel_binding=require", {}, untrusted),
            (f"{plain}?sslrootcert=system", {}, untrusted),
            (plain, {"PGSSLMODE": "verify_full"}, "PGSSLMODE, must be one of"),
            (url, {"HOME": f"{keys}/revoking"}, "lists revoked certificates"),
            (url, {"PGSSLCRL": other}, "PGSSLCRL asks for what"),
            (f"{plain}?sslmode=verify-ca", {}, "needs sslrootcert"),
            (by_address, {}, "must list the URL's host"),
            (url.replace("postgres:very", "postgres:not-very"), {}, "password authentication"),
            (f"{plain}?sslmode=disable", {}, "no encryption"),
            (url.replace("own.crt", "none.crt"), {}, "sslrootcert cannot be read"),
            (f"{url}&sslcert={keys}/own.crt&sslkey={keys}/other.key", {}, "sslcert or sslkey cannot be used"),
            (f"{url}&sslcert={keys}/version-1.crt&sslkey={keys}/version-1.key", {}, "X.509 version 1"),
            (f"{url}&options=-csearch_path%3Dnone", {}, "create in. The schema must exist"),
            (url.replace("/postgres?", "/none?"), {}, 'database "none" does not exist\n'),
            (f"{plain}?ssl_mode=require", {}, "sslmode"),
            (plain.replace("localhost:", "localhost:port"), {}, "cannot be read"),
        )


def test_a_given_root_takes_the_place_of_the_systems(keys, monkeypatch):
    (keys / "system").mkdir()
    monkeypatch.setenv("SSL_CERT_FILE", shutil.copy(keys / "public.crt", keys / "system"))
    monkeypatch.setenv("SSL_CERT_DIR", str(keys / "system"))
    with secured(keys, "public-server") as (_, plain):
        for query in ("sslmode=verify-full", "sslrootcert=system", "sslmode=require&channel_binding=require"):
            with serving("--database-url", f"{plain}?{query}") as server:
                assert server.get("/v1/jobs")["results"] == []
        modes = ("require", "verify-ca", "verify-full")
        assert_refused(
            *((f"{plain}?sslmode={mode}&sslrootcert={keys}/own.crt", {}, "No trusted root") for mode in modes)
        )


def test_a_certificate_that_cannot_be_used_gets_a_hint(keys):
    with secured(keys, "version-1") as (_, old), secured(keys, "own") as (_, self_signed):
        query = f"?sslmode=verify-full&sslrootcert={keys}/own.crt"
        hints = [
            (old, "X.509 version 1"),
            (old + query, "X.509 version 1"),
            (self_signed + query, "a CA's certificate"),
        ]
        assert_refused(*((url, {}, hint) for url, hint in hints))


@pytest.mark.parametrize("listener_stays", [True, False])
def test_renewed_certificates_are_read(keys, listener_stays):
    def install(root):
        for name, source in [
            ("root.crt", f"{root}.crt"),
            ("me.crt", f"{root}-client.crt"),
            ("me.key", f"{root}-client.key"),
        ]:
            shutil.copy(keys / source, keys / name)

    install("own")
    with secured(keys, "own-server", "cert") as (database, plain):
        query = f"sslmode=verify-full&sslrootcert={keys}/root.crt&sslcert={keys}/me.crt&sslkey={keys}/me.key"
        with serving("--database-url", f"{plain}?{query}") as server:
            server.train(TABLE)
            for setting, file in [("ca", "other.crt"), ("cert", "other-server.crt"), ("key", "other-server.key")]:
                database.sql(f"ALTER SYSTEM SET ssl_{setting}_file = '{keys}/{file}'")
            database.sql("SELECT pg_reload_conf()")
            eventually(lambda: "takes no new connections" in server.log.read_text())
            sessions = "SELECT pid FROM pg_stat_activity WHERE application_name = 'hyperplain' ORDER BY backend_start"
            database.sql(f"SELECT pg_terminate_backend(pid, 5000) FROM ({sessions} OFFSET {int(listener_stays)}) own")
            assert status_of(server, "GET", "/v1/jobs") == 503
            install("other")
            eventually(lambda: status_of(server, "GET", "/v1/jobs") == 200)
            server.train(TABLE)
