import json
import subprocess

import pytest

from core.errors import ForetypeError
from core.sources import Source
from indexer.code.rows import read_code
from indexer.code.symbols import parse
from indexer.tally import Tally

SAMPLES = {
    "a.py": (
        "MAX_SIZE = 1\napp = 1\napp = 2\ntype Box[T] = T\nclass Cart:\n  size: int\n  def total(self):\n"
        "    self.sum = local = 1\n    def inner(): pass\nasync def checkout(): pass",
        "constant MAX_SIZE, variable app, type Box, class Cart, field Cart.size, method Cart.total, field Cart.sum, "
        "function checkout",
    ),
    "a.js": (
        "export const limit = 1; let open; const fs = require('fs'); class Cart { size = 0; add = () => 1; total() {} }"
        "\nconst checkout = () => { function inner() {} }",
        "constant limit, variable open, class Cart, field Cart.size, method Cart.add, method Cart.total, "
        "function checkout",
    ),
    "a.ts": (
        "interface Priced { net: number; price(): number }\nnamespace Shop { export function open() {} }\n"
        "class Cart { add = () => 1; constructor(private size: number) {} } enum Size { Small }",
        "type Priced, field Priced.net, method Priced.price, function Shop.open, class Cart, method Cart.add, "
        "method Cart.constructor, field Cart.size, type Size, constant Size.Small",
    ),
    "a.tsx": ("export const Button = () => <b>hi</b>", "function Button"),
    "a.go": (
        "package a\nconst Min, Max = 1, 2\nvar Default = func() { var local int }\ntype Box[T any] struct{ X, Y T }\n"
        "func (c *Box[T]) Total() {}\nfunc Checkout() {}",
        "constant Min, constant Max, variable Default, type Box, field Box.X, field Box.Y, method Box.Total, "
        "function Checkout",
    ),
    "A.java": (
        "class Cart { static final int MAX_SIZE = 1; int size; int total() { int local; } enum Size { SMALL } }",
        "class Cart, constant Cart.MAX_SIZE, field Cart.size, method Cart.total, type Cart.Size, "
        "constant Cart.Size.SMALL",
    ),
    "a.rs": (
        "const MAX: u8 = 1; struct Cart { size: u8 } impl Cart { fn total(&self) {} } fn checkout() {}",
        "constant MAX, type Cart, field Cart.size, method Cart.total, function checkout",
    ),
    "a.c": (
        "#define MAX 1\ntypedef struct cart { int n; } *cart_t;\ntypedef void (*on_pay)(int);\nstatic char *name;\n"
        "int *total(void) { const int local = 1; }",
        "constant MAX, type cart_t, type cart, field cart.n, type on_pay, variable name, function total",
    ),
    "a.cpp": (
        "namespace shop { class SHOP_API Cart : public Base { int n; int total(); }; }\n"
        "int shop::Cart::size() { return 0; }\ntemplate <class T> T Box<T>::get() {}",
        "class shop.Cart, field shop.Cart.n, method shop.Cart.total, method shop.Cart.size, method Box.get",
    ),
    "a.cs": (
        "namespace A.B { class Cart { const int Max = 1; int size; int Net { get; } void Add() { var local = 1; } } }",
        "class A.B.Cart, constant A.B.Cart.Max, field A.B.Cart.size, field A.B.Cart.Net, method A.B.Cart.Add",
    ),
    "a.kt": (
        "const val MAX = 1\nclass Cart(val size: Int, other: Int) {\n var net = 1\n fun add() { val local = 1 }\n}\n"
        "interface Priced\nfun checkout() {}\n",
        "constant MAX, class Cart, field Cart.size, field Cart.net, method Cart.add, type Priced, function checkout",
    ),
    "a.rb": (
        "module Shop\n class Cart\n MAX = 1\n attr_reader :size\n def empty?; end\n def self.find; end\n end\nend",
        "class Shop, class Shop.Cart, constant Shop.Cart.MAX, field Shop.Cart.size, method Shop.Cart.empty?, "
        "method Shop.Cart.find",
    ),
    "a.php": (
        "<?php namespace A; function pay() {} class Cart { const MAX = 1; private $size; function add() { $x = 1; } }",
        "function pay, class Cart, constant Cart.MAX, field Cart.size, method Cart.add",
    ),
}


@pytest.mark.parametrize("path", SAMPLES)
def test_each_language_gives_its_definitions_and_nothing_local(path):
    code, expected = SAMPLES[path]
    found = (
        f"{one.kind} {'.'.join([*one.owners, one.name])}" for one in parse(path, code.encode()).definitions
    )
    assert ", ".join(found) == expected


def rows_of(root, files, *paths, **options):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    rows = read_code(
        [Source(kind="code", paths=list(map(str, paths or [root])), **options)], {}, tally := Tally()
    )
    rows_of.tally = tally
    return {row.text: row for row in rows}


def git(folder, *arguments):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    return subprocess.run(
        ["git", "-C", folder, *identity, *arguments], check=True, capture_output=True, text=True
    ).stdout


def test_usage_raises_a_symbol_and_tests_and_generated_code_rank_down(tmp_path):
    callers = {f"use{n}.py": "from shop import popular\npopular()" for n in range(5)}
    callers |= {f"other{n}.py": "str(1)" for n in range(9)}
    rows = rows_of(
        tmp_path,
        callers
        | {
            "shop.py": "def popular(): pass\n\ndef rare(): pass\ndef str(): pass",
            "tests/helpers.py": "def tested(): pass",
            "vendor/lib.py": "def vendored(): pass",
            "api.py": "# Code generated by a tool. DO NOT EDIT.\ndef generated(): pass",
        },
    )
    weight = {text: row.count_ for text, row in rows.items()}
    assert weight["popular"] > 3 * weight["str"] > weight["rare"]
    assert weight["rare"] > max(weight["tested"], weight["vendored"], weight["generated"])
    assert json.loads(rows["rare"].data) == {
        "kind": "function",
        "repository": tmp_path.name,
        "path": "shop.py",
        "line": 3,
    }


def test_a_method_with_a_common_name_stays_below_its_class(tmp_path):
    callers = {f"use{n}.py": "x.items()" for n in range(200)}
    rows = rows_of(tmp_path, callers | {"shop.py": "class Cart:\n  def items(self): pass"})
    assert rows["Cart"].count_ > rows["items"].count_


def test_ignored_linked_binary_huge_and_broken_files_cost_only_themselves(tmp_path):
    (tmp_path / "secret.py").write_text("def outside(): pass")
    root = tmp_path / "shop"
    root.mkdir()
    (root / "link.py").symlink_to(tmp_path / "secret.py")
    (root / "up").symlink_to(tmp_path)
    files = {
        ".gitignore": "build/\n*.gen.py\n[\n",
        "sub/.gitignore": "!kept.gen.py",
        "build/out.py": "def built(): pass",
        "lost.gen.py": "",
        "sub/kept.gen.py": "",
        "blob.py": "def binary(): pass\0",
        "huge.py": "def huge(): pass\n" + "#" * 2**20,
        "deep.js": "[" * 50_000,
        "broken.py": "def sound(): pass\ndef (((",
    }
    assert set(rows_of(root, files)) == {
        *("shop", ".gitignore", "sub/.gitignore", "sub/kept.gen.py", "deep.js", "broken.py"),
        "sound",
    }


def test_a_scoped_folder_inside_an_unscoped_one_stays_private(tmp_path):
    (tmp_path / "payroll").mkdir()
    (tmp_path / "payroll/pay.py").write_text("def salary(): pass")
    sources = [
        Source(kind="code", paths=[str(tmp_path)]),
        Source(kind="code", paths=[str(tmp_path / "payroll")], scope="hr"),
    ]
    assert {row.scope for row in read_code(sources, {}, Tally())} == {"hr"}


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "a.py").touch()
    with pytest.raises(ForetypeError, match="not a folder"):
        list(read_code([Source(kind="code", paths=[str(tmp_path / "a.py")])], {}, Tally()))


def test_rules_that_ignore_all_but_some_files_keep_the_subfolders(tmp_path):
    files = {".gitignore": "*\n!*/\n!*.py\n", "a/b/kept.py": "", "a/b/lost.txt": ""}
    assert set(rows_of(tmp_path, files)) == {tmp_path.name, "a/b/kept.py"}


def test_a_checkout_gives_what_git_tracks_and_a_bare_mirror_its_head(tmp_path):
    checkout, link = tmp_path / "shop", "https://git.example/{repository}/{commit}/{path}#L{line}"
    rows_of(checkout, {".gitignore": "out/", "out/kept now.py": "\ndef kept(): pass", "inner/a.py": ""})
    for folder, added in ((checkout, "out"), (checkout / "inner", "a.py")):
        git(folder, "init")
        git(folder, "add", "--force", added)
        git(folder, "commit", "-m", "first")
    tracked = {"shop", "out/kept now.py", "kept"}
    assert set(rows_of(checkout, {"untracked.py": ""})) == tracked | {"inner", "a.py"}
    assert set(rows_of(checkout / "out", {"untracked.py": ""})) == {"out", "kept now.py", "kept"}

    git(tmp_path, "clone", "--mirror", "shop", "mirrors/shop.git")
    rows = rows_of(tmp_path / "mirrors", {}, url_template=link)
    assert set(rows) == tracked
    head = git(checkout, "rev-parse", "HEAD").strip()
    assert json.loads(rows["kept"].data)["url"] == f"https://git.example/shop/{head}/out/kept%20now.py#L2"


@pytest.mark.parametrize(
    "tags",
    [
        '!_TAG_FILE_FORMAT\t2\nbrew\tpot.lua\t/^function Pot.brew()$/;"\tf\ttable:Pot\nx\tpot.lua\t1;"\tl\n',
        '!_TAG_FILE_FORMAT\t2\nbrew\tpot.lua\t2;"\tkind:function\tline:2\tscope:table:Pot\n',
        '{"_type": "tag", "name": "brew", "path": "pot.lua", "line": 2, "kind": "function", "scope": "Pot"}\n',
    ],
)
def test_a_ctags_file_gives_the_symbols_of_other_languages(tmp_path, tags):
    files = {
        "pot.lua": "local x\nfunction Pot.brew()\n",
        "a.swift": "func pour() {}",
        "README.md": "",
        "made.tags": tags,
    }
    assert "brew" not in rows_of(tmp_path, files)
    assert "files in swift (1), lua (1)." in rows_of.tally.notes[-1]
    for paths in ([tmp_path, tmp_path / "made.tags"], [tmp_path / "made.tags"]):
        rows = rows_of(tmp_path, {}, *paths)
        assert (json.loads(rows["brew"].data)["line"], rows["brew"].variant.split("\t")[0]) == (2, "Pot.brew")
        assert "x" not in rows
        assert "files in swift (1)." in rows_of.tally.notes[-1]


def test_an_overload_stub_is_no_definition():
    source = b"@t.overload\ndef get(a): ...\n@overload\ndef get(b): ...\n@cache\ndef get(c): pass"
    assert [(one.name, one.line) for one in parse("a.py", source).definitions] == [("get", 6)]
