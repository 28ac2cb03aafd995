"""The private server behind url="local"."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from fleet import eventually

from bench.harness import PROGRAM, ROOT, free_port

PRELUDE = f"""
import os, pickle, sys, time, warnings
import hyperplain, pandas
from hyperplain import local
warnings.simplefilter("ignore", hyperplain.HyperplainWarning)
X = pandas.read_csv({str(ROOT / "samples/wine.csv")!r})
y = X.pop("cultivar")
"""


@pytest.fixture
def python(tmp_path):
    """Starts a script with the program on its PATH. No server's folder may be left in the end."""
    for name in ("bin", "temporary"):
        (tmp_path / name).mkdir()
    (tmp_path / "bin/hyperplain").symlink_to(PROGRAM)
    # A private server must heed neither another server's settings nor a proxy.
    nowhere = f"127.0.0.1:{free_port()}"
    settings = {"HYPERPLAIN_DATABASE_URL": f"postgres://{nowhere}", "HTTP_PROXY": f"http://{nowhere}", "NO_PROXY": ""}
    settings |= {"PATH": f"{tmp_path}/bin:/usr/bin", "TMPDIR": f"{tmp_path}/temporary"}

    def start(script):
        environment = settings | {"PYTHONPATH": str(ROOT / "clients/python"), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "-u", "-c", PRELUDE + script]
        return subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
        )

    yield start
    eventually(lambda: not list(tmp_path.glob("temporary/hyperplain-*")))


def output_of(process):
    printed, _ = process.communicate()
    assert process.returncode == 0
    return printed.split()


def has_ended(pid):
    status = Path(f"/proc/{pid}/stat")
    return not status.exists() or " Z " in status.read_text()


def test_one_server_with_a_key_and_a_folder_is_shared_within_a_process(python):
    script = """
import glob, httpx
fitted, client = hyperplain.HyperplainClassifier("local").fit(X, y), hyperplain.Client("local")
assert [model.id for model in client.models()] == [fitted.model_.id] and client.url.startswith("http://127.0.0.1:")
(folder,) = glob.glob(os.environ["TMPDIR"] + "/hyperplain-*")
print(httpx.get(client.url + "/v1/models", trust_env=False).status_code, oct(os.stat(folder).st_mode)[-3:])
print(local.server().process.pid)
"""
    status, mode, pid = output_of(python(script))
    assert (status, mode) == ("401", "700") and has_ended(pid)


def test_it_works_under_joblib_after_a_fork_and_after_unpickling(python):
    script = """
import joblib
from sklearn.model_selection import cross_validate
estimator = hyperplain.HyperplainClassifier("local")
wanted = estimator.fit(X, y).predict_proba(X)
for backend in ("loky", "multiprocessing", "threading"):
    with joblib.parallel_config(backend):
        folds = cross_validate(estimator, X, y, cv=3, n_jobs=2, return_estimator=True, error_score="raise")
    assert folds["test_score"].mean() > 0.8 and all(own.score(X, y) > 0.8 for own in folds["estimator"])
first = local.server().process
first.terminate()
first.wait()
assert (estimator.predict_proba(X) == wanted).all()
pickle.dump((estimator, wanted), open("saved", "wb"))
"""
    output_of(python(script))
    output_of(
        python(
            "estimator, wanted = pickle.load(open('saved', 'rb'))\nassert (estimator.predict_proba(X) == wanted).all()"
        )
    )


def test_it_outlasts_ctrl_c_and_ends_when_its_parent_is_killed(python):
    script = """
import signal
signal.signal(signal.SIGINT, lambda *_: None)
client = hyperplain.Client("local")
os.killpg(0, signal.SIGINT)
time.sleep(0.5)
client.submit(client.upload(X.assign(y=[0, 1] * 89)), "y", algorithm="hyperplane", time_limit_s=600)
server = local.server().process.pid
if child := os.fork():
    print(server, child)
time.sleep(600)
"""
    with python(script) as parent:
        server, child = parent.stdout.readline().split()
        try:
            assert not has_ended(server)
            parent.kill()
            eventually(lambda: has_ended(server))
            assert not has_ended(child)
        finally:
            os.kill(int(child), signal.SIGKILL)
