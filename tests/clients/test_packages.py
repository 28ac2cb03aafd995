"""The Python packages, installed into clean environments outside the checkout. WHEEL names the one with the program."""

import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from bench.harness import PROGRAM, ROOT, serving

CLIENT = ROOT / "clients/python"


def project_in(folder):
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]


def example_in(readme):
    (example,) = re.findall(r"```python\n(.*?)```", readme.read_text(), re.DOTALL)
    return example


@pytest.fixture
def clean(tmp_path):
    """Runs one of a new environment's commands, with no hyperplain on the PATH."""
    venv.create(tmp_path / "clean", with_pip=True)
    (tmp_path / "samples").symlink_to(ROOT / "samples")

    def run(name, *arguments, **variables):
        settings = os.environ | {"PATH": "/usr/bin:/bin"} | variables
        command = [tmp_path / "clean/bin" / name, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-3000:]
        return done.stdout

    return run


def test_the_two_packages_differ_only_in_the_program():
    whole, client = project_in(ROOT), project_in(CLIENT)
    for field in ("name", "description", "requires-python", "dependencies", "optional-dependencies"):
        assert whole[field] == client[field]
    assert client["version"] == subprocess.check_output([PROGRAM, "--version"], text=True).split()[-1]


def test_the_wheel_runs_the_readmes_examples_with_no_server(clean, tmp_path):
    if not (wheel := os.environ.get("WHEEL")):
        subprocess.run([sys.executable, "-m", "maturin", "build", "--release", "--out", tmp_path], cwd=ROOT, check=True)
        (wheel,) = tmp_path.glob("*.whl")
    clean("pip", "install", "--no-compile", f"{Path(wheel).resolve()}[sklearn]")
    assert "Predict the cultivar" in clean("hyperplain", "train", "samples/wine.csv", "--target", "cultivar")
    clean(
        "python",
        "-c",
        "import hyperplain, importlib.resources as r; assert (r.files(hyperplain) / 'py.typed').is_file()",
    )
    assert "Predict diagnosis = malignant" in clean("python", "-c", example_in(ROOT / "README.md"))
    printed = clean("python", "-c", example_in(CLIENT / "README.md"))
    assert "Predict diagnosis = malignant" in printed and float(printed.split()[-1]) > 0.95


def test_the_client_alone_works_with_the_lowest_versions_that_it_allows(clean):
    project = project_in(CLIENT)
    lowest = [own.replace(">=", "==").split(",")[0] for own in project["dependencies"]]
    clean("pip", "install", "--no-compile", CLIENT, *lowest)
    script = "import hyperplain\ntry: hyperplain.Client('local')\nexcept hyperplain.HyperplainError as error: print(error.code)"
    assert clean("python", "-c", script) == "no_program\n"
    with serving() as server:
        script = "import hyperplain; print(hyperplain.Client().train('samples/wine.csv', 'cultivar').rules())"
        assert "Predict the cultivar" in clean("python", "-c", script, HYPERPLAIN_URL=server.url)
    (sklearn,) = project["optional-dependencies"]["sklearn"]
    clean("pip", "install", "--no-compile", *lowest, sklearn.replace(">=", "=="), "pytest")
    tests = [ROOT / "tests/clients" / name for name in ("test_estimators.py", "test_python.py")]
    clean("pytest", "--quiet", "--noconftest", "-p", "no:cacheprovider", *tests, PROGRAM=str(PROGRAM))


def test_the_release_workflow_fits_its_schema():
    workflow = ROOT / ".github/workflows/release.yml"
    subprocess.run(["check-jsonschema", "--builtin-schema", "vendor.github-workflows", workflow], check=True)
