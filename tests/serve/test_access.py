"""Who gets in, and what the command prints."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import cv2
import httpx
import numpy as np
import pytest

from bench import api
from bench.errors import InputError
from bench.serve.limits import Limits
from bench.serve.network import links, listen
from tests.serve.support import HOPPER, TOKEN, begin_upload, photo, problem, send, serving, status_on

GOOD = photo(red=(20, 30, 80, 90))
_COMMAND = """
from bench import api, cli
from tests.serve.support import patch_finder
api.predictor = lambda *_, **__: patch_finder()
cli.main()
"""


@pytest.fixture(scope="module")
def own_address():
    """This machine's address on its network."""
    with listen("0.0.0.0", 0) as listener:
        host = httpx.URL(links(listener)[0]).host
    return host if not host.startswith("127.") else pytest.skip("needs a network interface besides loopback")


@contextmanager
def command(*arguments, until, **environment):
    """`bench serve`. Yields its output's lines up to `until`, and adds the rest once it has been stopped."""
    with subprocess.Popen(
        [sys.executable, "-c", _COMMAND, "serve", "--port", "0", *arguments],
        env={**os.environ, "PYTHONUTF8": "1", "BENCH_TOKEN": "", **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        lines = []
        try:
            while not (lines and lines[-1].startswith(until)):
                lines.append(process.stdout.readline())
                assert lines[-1], "".join(lines)
            yield lines
        finally:
            process.terminate()
            lines.extend(process.stdout)


def test_with_no_token_only_this_computer_and_its_own_page_get_in():
    with serving() as client:
        port = client.base_url.port
        for host in (f"localhost:{port}", f"[::1]:{port}", "127.0.0.1"):
            assert send(client, GOOD, headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200
        for headers in (
            {"Host": f"rebound.test:{port}"},
            {"Host": "127.0.0.1.test", "Origin": "http://127.0.0.1.test"},
            {"Origin": "https://other.test"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"X-Forwarded-For": "127.0.0.2"},
        ):
            assert problem(send(client, GOOD, headers=headers)) == (403, "not_local")
            assert problem(client.get("/notes", headers=headers)) == (403, "not_local")


def test_the_application_with_no_token_stays_local_wherever_it_is_bound(own_address):
    with serving(host="0.0.0.0") as client:
        assert client.get("/model").status_code == 200
        outside = client.base_url.copy_with(host=own_address, path="/model")
        assert problem(client.get(outside, headers={"Host": "localhost"})) == (403, "not_local")


def test_a_token_guards_all_but_the_page_health_and_docs():
    with serving(token=TOKEN) as client:
        for given in ("Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer 令牌"):
            assert problem(send(client, GOOD, headers={"Authorization": given.encode()})) == (401, "bad_token")
        for path in ("/model", "/notes"):
            assert problem(client.get(path, params={"token": TOKEN})) == (401, "bad_token")
        assert status_on(begin_upload(client, 1000)) == 401  # before the body has come
        for path in ("/", "/page/main.js", "/health", "/docs", "/openapi.json"):
            text = client.get(path).raise_for_status().text
            assert TOKEN not in text
            assert HOPPER not in text
        assert send(client, GOOD, headers={"Authorization": f"Bearer {TOKEN}", "Host": "farm.test"}).status_code == 200


def _scan(lines):
    light = {"█": (1, 1), "▀": (1, 0), "▄": (0, 1), " ": (0, 0)}
    rows = [[light[letter] for letter in line.rstrip("\n")] for line in lines if line.startswith("█")]
    modules = np.array(rows, np.uint8).transpose(0, 2, 1).reshape(2 * len(rows), -1)
    return cv2.QRCodeDetectorAruco().detectAndDecode(np.kron(modules, np.full((6, 6), 255, np.uint8)))[0]


def test_beyond_loopback_it_makes_a_token_and_prints_a_link_and_a_qr_code_that_work(own_address):
    with command("--host", "0.0.0.0", until="Ctrl-C") as lines, httpx.Client(trust_env=False, timeout=60) as client:
        printed = len(lines)
        link = re.search(r"Page: (\S+)", "".join(lines))[1]
        client.base_url, token = link.split("#token=")
        assert (_scan(lines), client.base_url.host, len(token)) == (link, own_address, 22)
        assert problem(send(client, GOOD, params={"token": token})) == (401, "bad_token")
        assert send(client, GOOD, headers={"Authorization": f"Bearer {token}"}).json()["counts"] == {HOPPER: 1}
    assert lines[printed:] == []


def test_by_default_it_binds_to_loopback_and_a_lasting_token_stays_out_of_redirected_output():
    with command("--json", until="}", BENCH_TOKEN=TOKEN) as lines:
        [url] = json.loads("".join(lines))["urls"]
        with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
            assert client.base_url.host == "127.0.0.1"
            assert client.get("/model").status_code == 401
            assert client.get("/model", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert TOKEN not in "".join(lines)


def test_a_port_in_use_is_reported_before_any_model_is_opened():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match=r"in use.*--port"):
        api.serve("no-such-study", port=taken.getsockname()[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"port": 70000}, "--port"),
        ({"host": "a" * 70}, "--host"),
        ({"token": "short"}, "16 to 200"),
        ({"token": ""}, "16 to 200"),
        ({"notes": "missing.yaml"}, "missing.yaml"),
        ({}, "--suite"),
    ],
)
def test_a_mistaken_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        api.serve(**{"port": 0, **options})


@pytest.mark.parametrize("limit", [{"max_mb": 0}, {"max_mb": float("nan")}, {"max_megapixels": 999}, {"queue": -1}])
def test_a_limit_that_makes_no_sense_is_refused(limit):
    with pytest.raises(InputError, match="must be above 0"):
        Limits(**limit)


def test_without_the_extra_the_error_says_how_to_add_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(InputError, match=r"(?s)needs uvicorn.*pip install .*uvicorn>="):
        api.serve("demo")
