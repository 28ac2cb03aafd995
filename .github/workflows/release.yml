# Builds the wheels, the programs and the image of a tag such as v0.3.0, and publishes them.
#
# This workflow has never run. docs/architecture.md lists what it needs before its first run.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  client:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: The tag names the crate's version
        run: grep --quiet --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      # pip takes this wheel on a platform that has none with the program.
      - run: pipx run build --wheel --outdir dist clients/python
      - uses: actions/upload-artifact@v4
        with:
          name: python-client
          path: dist

  program:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, platform: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, platform: linux-aarch64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
          rust-toolchain: "1.95"
      - name: The wheel trains a card, and its program is packed alone too
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          python3 -m venv clean
          clean/bin/pip install dist/*.whl
          clean/bin/python -c 'import hyperplain; print(hyperplain.Client("local").train("samples/wine.csv", "cultivar").rules())'
          tar -czf "hyperplain-$PLATFORM.tar.gz" LICENSE-APACHE LICENSE-MIT README.md -C clean/bin hyperplain
      - uses: actions/upload-artifact@v4
        with:
          name: python-${{ matrix.platform }}
          path: dist
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.platform }}
          path: hyperplain-*.tar.gz

  image:
    needs: [client, program]
    runs-on: ubuntu-24.04
    environment: release
    env:
      IMAGE: ${{ vars.REGISTRY }}/${{ vars.IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_TOKEN }}
      - run: |
          docker build --tag "$IMAGE:${GITHUB_REF_NAME#v}" .
          docker run --rm "$IMAGE:${GITHUB_REF_NAME#v}" --version
          docker push "$IMAGE:${GITHUB_REF_NAME#v}"

  publish:
    needs: image
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: "python-*", path: dist, merge-multiple: true }
      - uses: actions/download-artifact@v4
        with: { pattern: "program-*", path: programs, merge-multiple: true }
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." dist/* programs/*
      - uses: pypa/gh-action-pypi-publish@release/v1
