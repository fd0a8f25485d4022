"""A new user of Cognee: of the real server under `scripts/test-cognee`, else of the fake."""

import os
import secrets
from contextlib import ExitStack, contextmanager

import httpx

from support.cognee_server import CogneeServer
from support.fake_cognee import FakeCognee
from support.fake_service import Relay
from support.machine import wait_for

REAL_PYTHON = os.environ.get("TEST_COGNEE_PYTHON")
PASSWORD = 'a "quoted" pass\\phrasé '


@contextmanager
def real_server(folder, **settings):
    """None unless the real one is wanted."""
    with ExitStack() as stack:
        yield stack.enter_context(CogneeServer(REAL_PYTHON, folder, **settings)) if REAL_PYTHON else None


class CogneeAccount:
    """The product talks to `front`, which records requests and fails to order."""

    def __init__(self, real, *, controls_access=True):
        self._real = real
        self.front = Relay(real.url) if real else FakeCognee(controls_access=controls_access)
        self.username = f"dana-{secrets.token_hex(4)}@example.com"
        root = f"{(real or self.front).url}/api/v1"
        self._client = httpx.Client(base_url=root, trust_env=False, verify=False, timeout=120)
        self.key = ""
        if controls_access:
            self.call("POST", "/auth/register", json={"email": self.username, "password": PASSWORD})
            login = self.call("POST", "/auth/login", data={"username": self.username, "password": PASSWORD})
            self._client.headers["Authorization"] = f"Bearer {login.json()['access_token']}"
            self.key = self.call("POST", "/auth/api-keys", json={"name": "test"}).json()["key"]
        self.front.requests.clear()
        self._earlier_model_calls = self._all_model_calls()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.wait_for_builds()
        self._client.close()
        self.front.stop()

    @property
    def model_calls(self):
        return self._all_model_calls() - self._earlier_model_calls

    def call(self, method, path, **options):
        reply = self._client.request(method, path, **options)
        assert reply.is_success, reply.text
        return reply

    def datasets(self):
        return {each["name"]: each["id"] for each in self.call("GET", "/datasets").json()}

    def add(self, dataset, *texts):
        files = [("data", (f"{secrets.token_hex(4)}.txt", text.encode(), "text/plain")) for text in texts]
        self.call("POST", "/add", data={"datasetName": dataset}, files=files)

    def build(self, dataset):
        self.call("POST", "/cognify", json={"datasetIds": [self.datasets()[dataset]]})

    def wait_for_builds(self):
        def is_running(dataset_id):
            status = self.call("GET", "/datasets/status", params={"dataset": dataset_id}).json()
            return status.get(dataset_id, "").endswith(("STARTED", "INITIATED"))

        if self._real:
            wait_for(lambda: not any(map(is_running, self.datasets().values())), 120)

    def contents(self, holding=""):
        texts = [
            self.call("GET", f"/datasets/{dataset_id}/data/{item['id']}/raw").text
            for dataset_id in self.datasets().values()
            for item in self.call("GET", f"/datasets/{dataset_id}/data").json()
        ]
        return [text for text in texts if holding in text]

    def _all_model_calls(self):
        return (
            len(self._real.model.calls("POST /v1/chat/completions")) if self._real else self.front.model_calls
        )
