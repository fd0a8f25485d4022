import json
import os
import random
import signal
import sys
from pathlib import Path

import pytest
from support.downloads import DOWNLOADS
from support.machine import DEAD_PROXY, wait_for
from support.mcp_client import Client
from support.warm import ClientProject, model_processes, model_ready, owner, ready

from cogniz_hooks.model.memory import TURN, Memory, Origin
from cogniz_hooks.model.turn import ANSWERED, ASKED, Part, plain
from cogniz_hooks.search import sentence_model
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import search
from cogniz_hooks.search.paraphrases import paraphrases_among
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.vectors import Vectors
from cogniz_hooks.sync.launch import UPKEEP_LOCK
from cogniz_hooks.system.lock import Lock

MEMORIES = [
    {"id": "auth", "text": "Users who mistype their password five times are locked out of their account"},
    {"id": "tax", "text": "VAT is computed on the net amount of each invoice line"},
    {"id": "pictures", "text": "Uploaded photos are resized to thumbnails by a background job"},
]
NO_SHARED_WORD = "shrinking images"
PROMPT_IN_OTHER_WORDS = "A worker should shrink pictures after their submission"
PROMPT_IN_THE_SAME_WORDS = "The thumbnails of uploaded photos are resized badly"
CACHE = ".cache/huggingface/hub/models--Xenova--all-MiniLM-L6-v2"


@pytest.fixture
def with_model(project):
    # Only the import may download; everything after it runs cut off from the network.
    done = project.cli("import", "-", stdin="\n".join(map(json.dumps, MEMORIES)), **DOWNLOADS)
    if "could not be downloaded" in done.stderr and not os.environ.get("CI"):
        pytest.skip("the sentence model cannot be downloaded here")
    project.env["HF_HUB_CACHE"] = DOWNLOADS["HF_HUB_CACHE"]
    project.machine.settle()
    return project


@pytest.fixture
def weights_path(with_model, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", DOWNLOADS["HF_HUB_CACHE"])
    return sentence_model.find_weights()


@pytest.fixture
def shared(with_model):
    """The project while an agent runs, with the model loaded."""
    with owner(with_model):
        ready(with_model.machine)
        project = ClientProject(with_model)
        project.session().start()
        model_ready(project.machine)
        yield project
    wait_for(lambda: not model_processes(project.machine))


def waiting_rows(project):
    with Store(str(project.store_path()), 10) as store:
        return Vectors(store.db).missing()


def is_recalled(project, prompt):
    """On a busy machine the model may be late and the prompt go by words, so wait for this."""
    return "thumbnails" in project.session().prompt(prompt).context


def test_an_explicit_ask_finds_a_memory_that_shares_no_word(with_model):
    assert with_model.json("search", NO_SHARED_WORD)[0]["id"] == "pictures"
    context = with_model.session().prompt(f"What did we do about {NO_SHARED_WORD}?").context
    assert "thumbnails" in context and "VAT" not in context
    assert with_model.json("search", "zanzibar") == []


def test_with_no_agents_server_a_prompt_goes_by_words(with_model):
    assert not is_recalled(with_model, PROMPT_IN_OTHER_WORDS)
    assert model_processes(with_model.machine) == []


def test_a_prompt_is_ranked_by_meaning_while_an_agent_runs(shared):
    assert wait_for(lambda: is_recalled(shared, PROMPT_IN_OTHER_WORDS))
    assert shared.session().prompt("Add a dark theme to the settings page").context == ""
    assert not is_recalled(shared, NO_SHARED_WORD)


def test_meaning_does_not_bring_up_an_order_that_was_given_before(tmp_path):
    parts = [Part(ASKED, "give me a short PR description"), Part(ANSWERED, "It stops the second NAK.")]
    with Store(str(tmp_path / "memories.db"), 1) as store, store.writing():
        store.memories.add(
            Memory(id="a", kind=TURN, parts=parts, session="s", origin=Origin.CAPTURE, created_at=0)
        )
        prompt = "write a summary for the pull request"
        (hit,) = search(store, prompt, 3, similarities={1: 0.9}, is_asked=False)
    assert hit.match.confidence == 0


@pytest.mark.slow
def test_a_killed_model_is_replaced(shared):
    os.kill(model_ready(shared.machine), signal.SIGKILL)
    assert is_recalled(shared, PROMPT_IN_THE_SAME_WORDS)
    assert wait_for(lambda: is_recalled(shared, PROMPT_IN_OTHER_WORDS))


@pytest.mark.slow
def test_a_frozen_model_is_passed_over_until_it_thaws(shared):
    process = model_ready(shared.machine)
    os.kill(process, signal.SIGSTOP)
    try:
        assert is_recalled(shared, PROMPT_IN_THE_SAME_WORDS)
        assert wait_for(lambda: list(shared.machine.data.glob("warm/*/model.overdue")))
    finally:
        os.kill(process, signal.SIGCONT)
    assert wait_for(lambda: is_recalled(shared, PROMPT_IN_OTHER_WORDS))


def test_a_model_that_is_long_idle_ends(project, weights_path):
    script = "import sys, cogniz_hooks.search.model_process as it; it.LONG_IDLE = 0; it.main(sys.argv[1])"
    with owner(project):
        ready(project.machine)
        done = project.run([sys.executable, "-c", script, weights_path])
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.slow
def test_mcp_recall_uses_the_shared_model_which_ends_with_the_server(with_model):
    with Client(with_model) as client:
        model_ready(with_model.machine)
        assert wait_for(lambda: "thumbnails" in client.call("recall", query=NO_SHARED_WORD))
        if sys.platform == "linux":
            assert "onnxruntime" not in Path(f"/proc/{client.process.pid}/maps").read_text()
    assert wait_for(lambda: not model_processes(with_model.machine))


@pytest.mark.slow
def test_upkeep_embeds_new_turns(shared):
    shared.session().turn("The site is sluggish", "Slow page loads came from an uncached query.")
    assert wait_for(lambda: not waiting_rows(shared))
    assert wait_for(lambda: shared.json("search", "website performance problem"))[0]["kind"] == "turn"


@pytest.mark.slow
def test_import_leaves_embedding_to_upkeep_and_sync_finishes_it(with_model):
    assert waiting_rows(with_model) == []
    with Lock(str(with_model.store_path().with_name(UPKEEP_LOCK)), 60):
        with_model.load({"text": "Parcels leave the warehouse daily"})
        assert len(waiting_rows(with_model)) == 1
        with_model.cli("sync")
        assert waiting_rows(with_model) == []


def test_the_nearest_memory_is_found_through_the_sketches(tmp_path, weights_path):
    with Store(str(tmp_path / "memories.db"), 1) as store, store.writing():
        for number in range(1500):
            text = MEMORIES[2]["text"] if number == 900 else "Anything"
            store.memories.add(Memory(id=f"m{number}", parts=plain(text), origin=Origin.USER, created_at=0))
        wanted, vectors, embeddings = store.memories.get("m900").row, Vectors(store.db), Embeddings(store)
        vectors.put((row, random.Random(row).randbytes(384)) for row in vectors.missing() if row != wanted)
        list(embeddings.embed(embeddings.backlog()))
        assert vectors.are_mostly_done()
        similarities = embeddings.similarities(NO_SHARED_WORD)
    assert max(similarities, key=similarities.get) == wanted


def test_paraphrases_are_told_from_other_texts(weights_path):
    texts = ["Run the tests before you commit", "Before committing, run all tests", "Use a dark theme"]
    assert paraphrases_among(texts) == [{0, 1}, {0, 1}, {2}]


def test_the_model_that_version_0_1_fetched_serves_until_the_smaller_one_is_here(project, monkeypatch):
    pytest.importorskip("onnxruntime")
    cache = project.at(project.machine.home / CACHE)
    monkeypatch.setenv("HF_HUB_CACHE", str(cache.root.parent))
    for name in ("old/onnx/model.onnx", "old/tokenizer.json", "new/tokenizer.json"):
        cache.put(f"snapshots/{name}", "x")
    assert sentence_model.find_weights().endswith("old/onnx/model.onnx")
    assert "download" not in project.cli("sync").stderr
    cache.put("snapshots/new/onnx/model_quantized.onnx", "x")
    assert sentence_model.find_weights().endswith("model_quantized.onnx")


@pytest.mark.slow
def test_without_the_model_it_says_so_and_searches_by_words(project):
    unreachable = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": DEAD_PROXY}
    assert "could not be downloaded" in project.cli("install", **unreachable).stderr
    project.load(*MEMORIES)
    assert "thumbnails" in project.session().prompt("What did we do about photos?").context
    assert project.json("search", NO_SHARED_WORD) == []


def test_a_damaged_model_does_not_stop_recall(project):
    project.load(*MEMORIES)
    cache = project.at(project.machine.home / CACHE)
    for name in ("snapshots/x/onnx/model_quantized.onnx", "snapshots/x/tokenizer.json"):
        cache.put(name, "x")
    assert "thumbnails" in project.session().prompt("What did we do about photos?").context
    assert "cannot be loaded" in project.cli("doctor", status=1).stdout
    with owner(project):
        ready(project.machine)
        project.session().start()
        model_ready(project.machine)
        assert is_recalled(project, PROMPT_IN_THE_SAME_WORDS)


@pytest.mark.slow
def test_a_preference_is_proposed_from_wordings_with_the_same_meaning(with_model):
    wordings = ["Keep your answers short", "Keep your responses short", "Give me shorter responses"]
    turns = [{"kind": "turn", "session": each, "text": f"Asked: {each}\nAnswer: I will"} for each in wordings]
    with_model.load(*turns)
    (proposal,) = with_model.json("rules")
    assert {source["words"] for source in proposal["rule"]["sources"]} == set(wordings)
