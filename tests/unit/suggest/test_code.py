import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.rules import Rules

FILES = {
    "go/net/http/server.go": """package http
type Server struct { MaxHeaderBytes int }
func (s *Server) Close() {}
func (s *Server) Serve() {}
func Serve() {}
func ListenAndServe() {}
func ListenAndServeTLS() {}
func NewRequest() {}
func NewRequestWithContext() {}
var DefaultClient = 1
""",
    "go/net/http/httptest/server.go": "package httptest\ntype Server struct{}\nfunc (s *Server) Close() {}\n",
    "go/use.go": "package use\nfunc run() { http.NewRequestWithContext(); http.ListenAndServeTLS() }\n",
    "flask/__init__.py": "",
    "flask/json/__init__.py": "def jsonify(): pass",
    "flask/sansio/scaffold.py": "def generate_password_hash(): pass\nclass Server: pass",
    "shop/src/org/shop/Voucher.java": "package org.shop; class Voucher { void redeem() {} void redeem(int n) {} }",
    "shop/dock.rs": "pub struct Parcel; impl Parcel { fn weigh(&self) {} } pub fn moor_vessel() {}",
    "shop/names.ts": "export function getTenantName() {}",
}


@pytest.fixture(scope="module")
def code(code_of):
    return code_of(FILES)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        *(
            (typed, "NewRequestWithContext")
            for typed in ("NewReqCtx", "newreqctx", "NRWC", "new request context")
        ),
        *(
            (typed, "ListenAndServe")
            for typed in ("listen_and_serve", "ListenAndServe", "func ListenAndServe(")
        ),
        *(
            (typed, "generate_password_hash")
            for typed in ("genpasshash", "hash password", "generatePass", "gph")
        ),
        *(
            (typed, "NewRequest")
            for typed in ("NewRequest", "NewRequest(ctx, ", "sym:NewRequest", "repo:go newrequest")
        ),
        ("LisAndSer", "ListenAndServeTLS"),
        ("getTntNm", "getTenantName"),
        ("generate_pasword_hash", "generate_password_hash"),
        ("DefaultCl", "DefaultClient"),
        ("maxheader", "MaxHeaderBytes"),
        ("http.Server.Clo", "http.Server.Close"),
        ("net/http.(*Server).Serve", "http.Server.Serve"),
        ("func (s *Server) Serve", "Server.Serve"),
        ("http.Serve", "http.Serve"),
        ("htpp.NewRequestW", "http.NewRequestWithContext"),
        ("Parcel::weigh", "Parcel::weigh"),
        ("crate::dock::moor", "dock::moor_vessel"),
        ("Voucher#red", "Voucher.redeem"),
        ("org.shop.Voucher", "org.shop.Voucher"),
        ("flask.jsonify", "flask.json.jsonify"),
        ("flask/scaffold", "sansio/scaffold.py"),
        ("sansio\\scaf", "sansio/scaffold.py"),
        ("scaffold.py:889", "sansio/scaffold.py"),
        ("file:scaffold.py", "sansio/scaffold.py"),
    ],
)
def test_a_name_is_found_as_people_type_it(code, typed, first):
    assert code.texts(typed)[0] == first


def places(version, typed):
    return [(one.entry.data["repository"], one.entry.data["path"]) for one in version.candidates(typed)]


def test_every_definition_is_kept_and_listed_once(code):
    assert code.texts("Close") == ["Server.Close"] * 2
    assert {path for _, path in places(code, "Server.Close")} == {
        "net/http/server.go",
        "net/http/httptest/server.go",
    }
    assert len(code.texts("redeem")) == 2


def test_qualifiers_narrow_from_anywhere(code):
    for typed in (
        "repo:flask Server",
        "Server repo:flask",
        "lang:py Server",
        "Server path:sansio ",
        "file:*.py Server",
    ):
        assert places(code, typed) == [("flask", "sansio/scaffold.py")], typed
    assert code.texts("repo:nowhere Server") == []


def test_their_values_complete(code):
    assert code.texts("Server repo:fl")[:2] == ["Server repo:flask", "Server"]
    languages = {f"repo:shop lang:{name}" for name in ("java", "rust", "typescript")}
    assert set(code.texts("repo:shop lang:")[:3]) == languages
    assert (code.texts("file:sca")[0], code.texts("path:san")[0]) == ("file:scaffold.py", "path:sansio/")


def test_highlights_cover_the_typed_letters(code):
    [found] = code.reply("http.NewReqCtx")["suggestions"]
    assert [found["text"][start:end] for start, end in found["highlights"]] == ["NewReq", "C", "t", "x"]


def test_a_block_stops_a_qualified_name(code_of):
    assert code_of(FILES).under(Rules(blocks=("Parcel weigh",))).texts("Parcel::w") == []


def test_private_code_completes_no_value_for_others(code_of):
    version = code_of({"open/a.py": "def one(): pass", "payroll/b.rb": "def pay; end"}, payroll="hr")
    assert [version.texts(typed) for typed in ("repo:p", "lang:r", "file:b", "pay")] == [[]] * 4
    assert version.texts("repo:p", scopes=["hr"])[0] == "repo:payroll"


NAMES = st.lists(
    st.lists(st.text("abc", min_size=1, max_size=4), min_size=1, max_size=3), min_size=1, max_size=8
)


@settings(max_examples=10)
@given(NAMES, st.lists(st.text("abc", min_size=1, max_size=4), min_size=10, max_size=10))
def test_abbreviations_agree_with_a_plain_regular_expression(code_of, names, texts):
    version = code_of({"z/z.py": "\n".join(f"def {'_'.join(parts)}(): pass" for parts in names)})
    # Each part is left out, or entered at its first letter.
    patterns = {
        "_".join(parts): "".join(f"({part[0]}{''.join(f'{one}?' for one in part[1:])})?" for part in parts)
        for parts in names
    }
    for typed in texts:
        found = {one.entry.text for one in version.candidates(typed, 50) if one.match != "typo"}
        assert found == {name for name, pattern in patterns.items() if re.fullmatch(pattern, typed)}, typed
