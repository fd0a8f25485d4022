"""Cognee 1.6, as far as we call it. `scripts/test-cognee` runs the same tests against the real one."""

import email
import email.policy
import json
import re
import secrets
import uuid
from datetime import datetime, timezone
from urllib.parse import parse_qsl

from support.fake_service import FakeService, cosine


class FakeCognee(FakeService):
    def __init__(self, *, controls_access=True):
        self.controls_access = controls_access
        self.model_calls = 0
        self._login = {}
        self._passes = set()
        self._datasets = {}
        super().__init__()

    def answer(self, request):
        route, headers = request.route.replace("/api/v1", "", 1), request.headers
        if route == "POST /auth/register":
            self._login = {"username": request.body["email"], "password": request.body["password"]}
            return 201, {}
        if route == "POST /auth/login":
            if dict(parse_qsl(request.data.decode())) != self._login:
                return 400, {"detail": "LOGIN_BAD_CREDENTIALS"}
            self._passes.add(f"Bearer {(token := secrets.token_hex())}")
            return 200, {"access_token": token, "token_type": "bearer"}
        if self.controls_access and self._passes.isdisjoint([headers["Authorization"], headers["X-Api-Key"]]):
            return 401, {"detail": "Authentication required"}
        for pattern, handle in {
            "POST /auth/api-keys": self._new_key,
            "GET /auth/me": lambda request: (200, {"email": self._login.get("username")}),
            "GET /datasets": self._list_datasets,
            "POST /datasets": lambda request: (200, {"id": self._own_dataset(request.body["name"])}),
            "GET /datasets/status": self._status,
            "GET /datasets/(.{36})/data": self._list,
            "GET /datasets/(.{36})/data/(.{36})/raw": self._raw,
            "DELETE /datasets/(.{36})/data/(.{36})": self._delete,
            "POST /add": self._add,
            "POST /cognify": self._cognify,
            "POST /search": self._search,
        }.items():
            if found := re.fullmatch(pattern, route):
                return handle(request, *found.groups())
        return 404, {"detail": "Not Found"}

    def _new_key(self, request):
        self._passes.add(key := secrets.token_hex())
        return 200, {"key": key}

    def _own_dataset(self, name):
        dataset_id = str(uuid.uuid5(uuid.NAMESPACE_OID, name))
        self._datasets.setdefault(dataset_id, {"name": name, "items": {}, "is_built": False})
        return dataset_id

    def _list_datasets(self, request):
        return 200, [{"id": id, "name": each["name"]} for id, each in self._datasets.items()]

    def _status(self, request):
        dataset_id = request.query["dataset"]
        return 200, {dataset_id: "DATASET_PROCESSING_COMPLETED"} if self._datasets[dataset_id][
            "is_built"
        ] else {}

    def _list(self, request, dataset_id):
        limit, offset = int(request.query.get("limit", 100)), int(request.query.get("offset", 0))
        if limit > 1000:
            return 400, {"detail": [{"msg": "Input should be less than or equal to 1000"}]}
        items = list(self._datasets[dataset_id]["items"].values())[::-1][offset : offset + limit]
        return 200, [{name: item[name] for name in ("id", "createdAt", "externalMetadata")} for item in items]

    def _raw(self, request, dataset_id, data_id):
        if item := self._datasets[dataset_id]["items"].get(data_id):
            return 200, item["text"]
        return 404, {"detail": "Data not found in dataset. [DataNotFoundError]"}

    def _delete(self, request, dataset_id, data_id):
        self._datasets[dataset_id]["items"].pop(data_id, None)
        return 200, None

    def _add(self, request):
        header = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        parts = list(email.message_from_bytes(header + request.data, policy=email.policy.HTTP).iter_parts())
        files = {each.get_filename(): each.get_payload(decode=True).decode() for each in parts}
        form = {each.get_param("name", header="Content-Disposition"): each.get_payload() for each in parts}
        if {" ", "."} & set(form["datasetName"]):
            return 500, {
                "error": "Internal server error",
                "detail": "Dataset name cannot contain spaces or dots.",
            }
        dataset_id = form.get("datasetId") or self._own_dataset(form["datasetName"])
        items, results = self._datasets[dataset_id]["items"], []
        for name, text in ((name, text) for name, text in files.items() if name):
            same = next((item for item in items.values() if item["text"] == text), None)
            if not same and any(item["name"] == name for item in items.values()):
                return 409, {"error": "Document already exists; use the update endpoint"}
            item = same or {
                "id": str(uuid.uuid4()),
                "name": name,
                "text": text,
                "createdAt": datetime.now(timezone.utc).replace(tzinfo=None).isoformat(),
                "externalMetadata": json.loads(form.get("external_metadata", "[{}]"))[0],
                "is_indexed": False,
            }
            items[item["id"]] = item
            status = "PipelineRunAlreadyCompleted" if same else "PipelineRunCompleted"
            results.append({"data_id": item["id"], "run_info": {"status": status}})
        return 200, {"dataset_id": dataset_id, "data_ingestion_info": results}

    def _cognify(self, request):
        (dataset_id,) = request.body["datasetIds"]
        self._datasets[dataset_id]["is_built"] = True
        for item in self._datasets[dataset_id]["items"].values():
            self.model_calls += 0 if item["is_indexed"] else 2
            item["is_indexed"] = True
        return 200, {dataset_id: {"status": "PipelineRunStarted"}}

    def _search(self, request):
        body = request.body
        self.model_calls += body.get("searchType") != "CHUNKS"
        reached = body["datasetIds"] if self.controls_access else self._datasets
        if not any(self._datasets[each]["is_built"] for each in reached):
            return 404, {"detail": "No searchable memory in dataset. [NoDataError]"}
        chunks = [
            {
                "id": str(uuid.uuid4()),
                "document_id": item["id"],
                "text": item["text"][:2000],
                "external_metadata": json.dumps(item["externalMetadata"]),
                "score": 1 - cosine(body["query"], item["text"]),
            }
            for each in reached
            for item in self._datasets[each]["items"].values()
            if item["is_indexed"]
        ]
        chunks = sorted(chunks, key=lambda chunk: chunk["score"])[: body["topK"]]
        return 200, [{"search_result": chunks}] if self.controls_access else chunks
