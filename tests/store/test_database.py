from cogniz_hooks.store.database import Store

FULL = (2,)


def test_writes_outside_a_transaction_are_flushed_even_after_mere_bookkeeping(tmp_path):
    with Store(str(tmp_path / "memories.db"), 1):
        pass
    with Store(str(tmp_path / "memories.db"), 1) as store:
        assert store.db.execute("PRAGMA synchronous").fetchone() == FULL
        with store.writing(is_durable=False):
            pass
        assert store.db.execute("PRAGMA synchronous").fetchone() == FULL
