"""The real Cognee on loopback, with a scratch home and a stub in place of its models."""

import base64
import json
import struct
import subprocess
from pathlib import Path

import httpx

from support.fake_service import FakeService, embedding
from support.machine import DEAD_PROXY, wait_for
from support.team_server import free_port


class ModelStub(FakeService):
    def answer(self, request):
        body, usage = request.body, {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        if request.route == "POST /v1/embeddings":
            texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
            vectors = [_encoded(embedding(text), body.get("encoding_format")) for text in texts]
            data = [
                {"object": "embedding", "index": at, "embedding": each} for at, each in enumerate(vectors)
            ]
            return 200, {"object": "list", "model": body["model"], "data": data, "usage": usage}
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        message = {"role": "assistant", "content": json.dumps(_smallest(schema, schema)) if schema else "ok"}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        reply = {"id": "stub", "object": "chat.completion", "created": 0, "model": body["model"]}
        return 200, reply | {"choices": choices, "usage": usage}


def _encoded(vector, encoding):
    packed = struct.pack(f"{len(vector)}f", *vector)
    return base64.b64encode(packed).decode() if encoding == "base64" else vector


def _smallest(schema, root):
    if "$ref" in schema:
        return _smallest(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if "anyOf" in schema:
        return _smallest(schema["anyOf"][0], root)
    if schema.get("type") == "object":
        return {name: _smallest(schema["properties"][name], root) for name in schema.get("required", [])}
    return {"array": [], "string": "stub", "boolean": False, "null": None}.get(schema.get("type"), 0)


class CogneeServer:
    def __init__(self, python, folder, **settings):
        self.model = ModelStub()
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        self._log = folder / "server.log"
        command = [python, "-m", "uvicorn", "cognee.api.client:app", "--host=127.0.0.1", f"--port={port}"]
        environment = _environment(Path(python), folder, f"{self.model.url}/v1") | settings
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def __enter__(self):
        try:
            wait_for(self._answers, 400)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self._process.terminate()
        try:
            self._process.wait(30)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self.model.stop()

    def _answers(self):
        assert self._process.poll() is None, self._log.read_text()[-3000:]
        try:
            return httpx.get(f"{self.url}/health", trust_env=False, verify=False, timeout=120).is_success
        except httpx.TransportError:
            return False


def _environment(python, folder, model_url):
    (tokenizers,) = python.parents[1].glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers")
    return {
        "PATH": str(python.parent),
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "HTTP_PROXY": DEAD_PROXY,
        "HTTPS_PROXY": DEAD_PROXY,
        "NO_PROXY": "127.0.0.1",
        "TELEMETRY_DISABLED": "1",
        "COGNEE_TRACING_ENABLED": "false",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "HF_HUB_OFFLINE": "1",
        "GLINER_AUTO_INSTALL": "false",
        "ALLOW_HTTP_REQUESTS": "false",
        "TIKTOKEN_CACHE_DIR": str(tokenizers),
        **{f"{name}_ROOT_DIRECTORY": str(folder / name.lower()) for name in ("DATA", "SYSTEM", "CACHE")},
        "LLM_MODEL": "openai/gpt-4o-mini",
        "EMBEDDING_MODEL": "openai/text-embedding-3-small",
        "EMBEDDING_DIMENSIONS": "1536",
        **{
            f"{model}_{name}": value
            for model in ("LLM", "EMBEDDING")
            for name, value in (("PROVIDER", "openai"), ("ENDPOINT", model_url), ("API_KEY", "stub"))
        },
    }
