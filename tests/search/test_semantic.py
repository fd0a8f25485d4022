import json
import os

import pytest
from support.downloads import DOWNLOADS
from support.machine import DEAD_PROXY

MEMORIES = [
    {"id": "auth", "text": "Users who mistype their password five times are locked out of their account"},
    {"id": "tax", "text": "VAT is computed on the net amount of each invoice line"},
    {"id": "pictures", "text": "Uploaded photos are resized to thumbnails by a background job"},
]
NO_SHARED_WORD = "shrinking images"


@pytest.fixture
def with_model(project):
    # Only the import may download; everything after it runs cut off from the network.
    done = project.cli("import", "-", stdin="\n".join(map(json.dumps, MEMORIES)), **DOWNLOADS)
    if "could not be downloaded" in done.stderr and not os.environ.get("CI"):
        pytest.skip("the sentence model cannot be downloaded here")
    project.env["HF_HUB_CACHE"] = DOWNLOADS["HF_HUB_CACHE"]
    return project


def test_an_explicit_ask_finds_a_memory_that_shares_no_word(with_model):
    assert with_model.json("search", NO_SHARED_WORD)[0]["id"] == "pictures"
    context = with_model.session().prompt(f"What did we do about {NO_SHARED_WORD}?").context
    assert "thumbnails" in context and "VAT" not in context
    assert with_model.session().prompt(NO_SHARED_WORD).context == ""
    assert with_model.json("search", "zanzibar") == []


@pytest.mark.slow
def test_the_worker_embeds_new_turns(with_model):
    with_model.session().turn("The site is sluggish", "Slow page loads came from an uncached query.")
    with_model.machine.settle()
    assert "0 memories left to embed" in with_model.cli("doctor", status=1).stdout
    assert with_model.json("search", "website performance problem")[0]["kind"] == "turn"


@pytest.mark.slow
def test_without_the_model_it_says_so_and_searches_by_words(project):
    unreachable = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": DEAD_PROXY}
    assert "could not be downloaded" in project.cli("install", **unreachable).stderr
    project.load(*MEMORIES)
    assert "thumbnails" in project.session().prompt("What did we do about photos?").context
    assert project.json("search", NO_SHARED_WORD) == []


def test_a_damaged_model_does_not_stop_recall(project):
    project.load(*MEMORIES)
    cache = project.at(project.machine.home / ".cache/huggingface/hub/models--Xenova--all-MiniLM-L6-v2")
    for name in ("refs/main", "snapshots/x/onnx/model.onnx", "snapshots/x/tokenizer.json"):
        cache.put(name, "x")
    assert "thumbnails" in project.session().prompt("What did we do about photos?").context
    assert "cannot be loaded" in project.cli("doctor", status=1).stdout
