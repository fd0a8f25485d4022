import random

import pytest

from cogniz_hooks.model.memory import Memory, Origin
from cogniz_hooks.model.turn import plain
from cogniz_hooks.search.embeddings import question_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.vectors import BLOCK_ROWS, Vectors


@pytest.fixture
def store(tmp_path):
    """Its rows run from the newest memory to the oldest, as after an import."""
    with Store(str(tmp_path / "memories.db"), 1) as made, made.writing():
        for row in range(1, 8 * BLOCK_ROWS):
            made.memories.add(
                Memory(id=f"m{row}", parts=plain("A note"), created_at=-row, origin=Origin.USER)
            )
        yield made


@pytest.fixture
def vectors(store):
    return Vectors(store.db)


def embed(vectors, rows):
    vectors.put((row, random.Random(row).randbytes(384)) for row in rows)
    for block in vectors.blocks_to_sketch():
        vectors.sketch(block)


def sketched(vectors):
    return [block for batch in vectors.sketches() for block, _ in batch]


def test_the_newest_memories_are_embedded_first(vectors):
    assert vectors.missing()[:3] == [1, 2, 3]


def test_a_block_gets_a_sketch_only_when_no_vector_is_to_come(vectors):
    embed(vectors, vectors.missing()[1:])
    assert sketched(vectors) == [1, 2, 3, 4, 5, 6]
    assert vectors.missing() == [1]


def test_prompts_go_by_words_while_many_vectors_are_missing(vectors):
    embed(vectors, vectors.missing()[:100])
    assert not vectors.are_mostly_done()
    embed(vectors, vectors.missing())
    assert vectors.are_mostly_done()


def test_forgetting_takes_the_sketch_along(store, vectors):
    embed(vectors, vectors.missing())
    store.memories.replace_with_tombstone("m1", 0)
    assert 0 not in sketched(vectors)


def test_an_edited_memory_is_embedded_again(store, vectors):
    embed(vectors, vectors.missing())
    store.memories.update(store.memories.get("m1"), 0)
    assert vectors.missing() == [1]


@pytest.mark.parametrize(
    "prompt",
    [
        "fix the typo",
        "ok now commit and push all of these changes",
        "/review the thumbnails of uploaded photos",
        "Почему миниатюры загруженных фотографий такие размытые",
    ],
)
def test_some_prompts_go_by_words(prompt):
    assert question_in(prompt) == ""


def test_the_model_is_given_the_request_and_not_the_log():
    log = [f"2031-03-01 10:00:{second:02},120 INFO [db.pool] acquired 3 of 40" for second in range(30)]
    request = "Why does `resize_photo` blur the thumbnails?"
    assert question_in("\n".join([*log, request])) == request
