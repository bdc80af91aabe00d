import pytest

from core.errors import ForetypeError


def test_rollback_retraces_what_was_live(collection):
    one, _, three = (collection.index([text]) for text in ("one", "two", "three"))
    collection.run("promote", one)
    assert three in collection.run("rollback")
    collection.run("rollback")
    assert collection.texts("") == ["two"]
    with pytest.raises(ForetypeError, match="no earlier version"):
        collection.run("rollback")
    with pytest.raises(ForetypeError, match="no finished version"):
        collection.run("promote", "*")


def test_prune_keeps_three_and_any_within_the_grace_period(collection, monkeypatch):
    names = [collection.index([f"text {n}"]) for n in range(5)]
    assert collection.run("prune") == "Nothing to delete.\n"
    monkeypatch.setenv("FORETYPE_GRACE_SECONDS", "0")
    collection.run("prune")
    assert list(collection.states()) == names[2:]


def test_indices_of_others_are_left_alone(collection, engine, monkeypatch):
    monkeypatch.setenv("FORETYPE_GRACE_SECONDS", "0")
    foreign = f"{engine.prefix}.{collection.name}.20200101-000000-abcd"
    engine.request("PUT", f"/{foreign}")
    version = collection.index(["a"])
    collection.run("prune")
    assert collection.states() == {version: "live"}
    assert foreign in engine.request("GET", f"/{foreign}")


def test_a_name_taken_by_another_index_is_refused_before_the_build(collection, engine):
    engine.request("PUT", f"/{engine.prefix}.{collection.name}")
    with pytest.raises(ForetypeError, match="did not make"):
        collection.index(["a"])
    assert collection.states() == {}


def test_a_newer_format_is_refused(collection, engine):
    collection.index(["a"])
    with collection.versions() as versions:
        version = versions.get()
        version.manifest.format += 1
        versions.save(version)
    with pytest.raises(ForetypeError, match="Upgrade Foretype"):
        collection.texts("a")


def test_a_damaged_file_is_caught_by_its_checksum(collection, engine, tmp_path, monkeypatch):
    monkeypatch.setenv("FORETYPE_HOME", str(tmp_path))  # The running service may have a sound copy.
    index = f"{engine.prefix}.{collection.name}.{collection.index(['a', {'text': 'b', 'scope': 'hr'}])}"
    other = engine.request("GET", f"/{index}/_doc/private-0.0")["_source"]
    engine.request("PUT", f"/{index}/_doc/public-0.0", other)
    with pytest.raises(ForetypeError, match="damaged: expected SHA-256"):
        collection.texts("a")
