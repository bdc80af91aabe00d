import json

import pytest

from core.errors import ForetypeError
from core.index.manifest import SourceFacts
from core.rows.row import Row
from core.rows.schema import Schema
from core.synonyms import read_synonyms
from indexer.old_formats import in_present_format

FILES = {
    "solr.txt": "#----\n#lamps, lights\nsofa|0.8,couch\nflashlight => torch # British\n"
    "1\\,5 l => bottle\na\\=>a => b\\=>b\n",
    "algolia.json": [
        {"objectID": "1", "type": "synonym", "synonyms": ["sofa", "couch"]},
        {"objectID": "2", "type": "oneWaySynonym", "input": "flashlight", "synonyms": ["torch"]},
        {"objectID": "3", "type": "placeholder", "placeholder": "<n>", "replacements": ["1"]},
    ],
    "meilisearch.json": {"sofa": ["couch", "settee"], "torch": ["flashlight"]},
    "elasticsearch.json": {
        "count": 2,
        "synonyms_set": [{"synonyms": "sofa, couch"}, {"synonyms": "flashlight => torch"}],
    },
    "typesense.json": {
        "synonyms": [
            {"root": "", "synonyms": ["sofa", "couch"]},
            {"root": "flashlight", "synonyms": ["torch"]},
        ]
    },
    "managed.json": {
        "synonymMappings": {"initArgs": {}, "managedMap": {"couch": ["sofa"], "flashlight": ["torch"]}}
    },
    "lists.txt": [["sofa", "couch"], ["torch", "flashlight"]],
}


@pytest.mark.parametrize("name", FILES)
def test_each_kind_of_file_is_read(version_of, tmp_path, name):
    (tmp_path / name).write_text(FILES[name] if name == "solr.txt" else json.dumps(FILES[name], indent=1))
    version = version_of(["corner sofa", "pocket torch", "string lights"], read_synonyms(tmp_path / name))
    assert [version.texts(typed) for typed in ("couch", "flashlight", "lamps")] == [
        ["corner sofa"],
        ["pocket torch"],
        [],
    ]


@pytest.mark.parametrize(
    "content",
    [
        "sofa",
        "sofa =>",
        "s(1,1,'sofa',n,1,0).",
        '{"sofa": 1}',
        '[{"sofa"',
        "[1]",
        ",".join(f"a{n}" for n in range(201)),
    ],
)
def test_a_file_that_says_nothing_is_refused(tmp_path, content):
    (tmp_path / "synonyms").write_text(content)
    with pytest.raises(ForetypeError, match="synonym"):
        read_synonyms(tmp_path / "synonyms")


def test_a_synonym_is_found_while_it_is_typed_and_in_a_put(version_of):
    version = version_of(
        ["Red Sofa", "Flash Drive"], ["sofa, couch", "red, crimson", "flash drive, memory stick"]
    )
    assert version.texts("cou") == version.texts("crimson couches") == ["Red Sofa"]
    assert version.texts("memory st") == version.texts("memroy stick") == ["Flash Drive"]
    assert version.reply("memroy stick")["correction"] == "memory stick"
    assert version.put({"text": "Old Couch"}).texts("sofa") == ["Red Sofa", "Old Couch"]


def test_an_upgrade_drops_the_aliases_that_stood_for_synonyms():
    facts = SourceFacts(created=0, row_schema=Schema(synonyms=["nyc, new york"]))
    row = Row("New York hotels", 1, aliases=("big apple inns", "nyc hotels"))
    assert [one.aliases for one in in_present_format([row], 2, facts)] == [("big apple inns",)]
