"""The files in deploy/, against their schemas and against the server's own flags."""

import os
import re
import subprocess

import pytest
import yaml
from kubernetes_validate import validate

from bench.harness import PROGRAM, ROOT, serving
from bench.postgres import cluster

DEPLOY = ROOT / "deploy"
MANIFESTS = [own for path in sorted(DEPLOY.glob("kubernetes/*.yaml")) for own in yaml.safe_load_all(path.read_text())]


def test_the_compose_file_fits_its_schema():
    subprocess.run(["check-jsonschema", "--builtin-schema", "vendor.compose-spec", DEPLOY / "compose.yaml"], check=True)


def test_the_proxys_settings_are_valid(tmp_path):
    whole = tmp_path / "nginx.conf"
    whole.write_text(f"pid {tmp_path}/pid; events {{}} http {{ access_log off; include {tmp_path}/site; }}")
    (tmp_path / "site").write_text(
        (DEPLOY / "nginx.conf").read_text().replace("listen 8080", f"listen unix:{tmp_path}/s")
    )
    subprocess.run(["/usr/sbin/nginx", "-t", "-e", "stderr", "-c", whole], check=True)


def test_each_manifest_fits_its_schema():
    kinds = [validate(manifest, "1.35", strict=True) for manifest in MANIFESTS]
    assert len(kinds) == 5


def test_every_variable_is_one_of_the_servers():
    known = set(re.findall(r"HYPERPLAIN_\w+", subprocess.check_output([PROGRAM, "serve", "--help"], text=True)))
    used = {name for path in DEPLOY.rglob("*.yaml") for name in re.findall(r"HYPERPLAIN_\w+", path.read_text())}
    assert used and used <= known


@pytest.mark.parametrize("role", ["serving", "training"])
def test_a_replica_with_a_deployments_settings_passes_its_probes(role, monkeypatch):
    named = {(own["kind"], own["metadata"]["name"]): own["spec"] for own in MANIFESTS}
    (container,) = named["Deployment", f"hyperplain-{role}"]["template"]["spec"]["containers"]
    (metric,) = named["HorizontalPodAutoscaler", "hyperplain-training"]["metrics"]
    with cluster() as database:
        settings = {own["name"]: own["value"] for own in container["env"]} | {"HYPERPLAIN_DATABASE_URL": database.url}
        for name, value in settings.items():
            monkeypatch.setitem(os.environ, name, value)
        with serving() as server:
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                assert server.get(container[probe]["httpGet"]["path"]) == {"status": "ok"}
            assert f"\n{metric['external']['metric']['name']} 0\n" in server.send("GET", "/metrics").decode()
