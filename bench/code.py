"""Code search beside fzf on the same entries. It needs Go, fzf, git and wrk.

python -m bench.code                     # sampled symbols of Go's standard library, typed in many ways
python -m bench.code CASES FOLDER...     # a TSV of `kind`, `typed` and `finds`, on those folders
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from bench import ranking
from bench.harness import SUGGEST, foretype, foretype_service, replay, report, scratch_engine
from core.index.symbols import Symbol, parts_of
from core.sources import Source
from indexer.code.rows import read_code
from indexer.tally import Tally

SAMPLED = 2_000
FOR_FZF = 200  # of those, since it reads every entry for each
PLACES = 5
FILES_IN_A_COMMIT = 5


class Case(NamedTuple):
    """A file is found if a suggestion ends in its path, and a symbol if one has its last name."""

    typed: str
    finds: str

    def holds(self, texts: Sequence[str]) -> bool:
        if "/" in self.finds:
            return any(
                f"/{text}".endswith(f"/{self.finds}") or self.finds.endswith(f"/{text}")
                for text in texts[:PLACES]
            )
        return _last_name(self.finds) in map(_last_name, texts[:PLACES])


def _last_name(text: str) -> str:
    return re.split(r"::|[.#]", text)[-1]


def ways(symbol: Symbol, rng: random.Random) -> dict[str, Case]:
    name, parts = symbol.name, [symbol.name[part.start : part.end] for part in parts_of(symbol.name)]
    starts = [part[: rng.randint(2, 4)] for part in parts]
    at, file = rng.randrange(1, len(name) - 1), symbol.path.split("/")
    unfinished = name[: max(len(name) * 3 // 4, 4)]
    typed = {
        "the start of its name": unfinished,
        "initials": "".join(part[0] for part in parts).upper(),
        "starts of parts": "".join(starts),
        "the same in lower case": "".join(starts).lower(),
        "a part left out": "".join(parts[:1] + parts[2:]),
        "another style": "_".join(parts).lower(),
        "words in another order": " ".join(rng.sample(parts, len(parts))).lower(),
        "qualified": ".".join([*symbol.qualifiers, unfinished]),
        "after file:": f"file:{file[-1]} {parts[0]}{parts[1][:2]}",
        "with a keyword": f"func {name}(",
        "with a typo": name[:at] + name[at + 1] + name[at] + name[at + 2 :],
    }
    return {way: Case(text, name) for way, text in typed.items()} | {
        "a path with folders left out": Case(f"{file[0]}/{file[-1].removesuffix('.go')}", symbol.path)
    }


def symbols_in(folders: Sequence[str]) -> list[Symbol]:
    rows = read_code([Source(kind="code", paths=list(folders))], {}, Tally())
    return [Symbol.of(row.text, row.variant, json.loads(row.data)) for row in rows]


def fzf(symbols: Sequence[Symbol], folder: Path) -> Callable[[str], list[str]]:
    """Its lines are each file's path, and each definition's qualified name."""
    lines = (one.path if one.kind == "file" else ".".join([*one.qualifiers, one.name]) for one in symbols)
    (listing := folder / "entries.txt").write_text("\n".join(lines))

    def suggest(typed: str) -> list[str]:
        with listing.open() as entries:
            done = subprocess.run(["fzf", "--filter", typed], stdin=entries, capture_output=True, text=True)
        return done.stdout.split("\n", PLACES)[:PLACES]

    return suggest


def rate(suggest: Callable[[str], list[str]], cases: Sequence[Case]) -> str:
    return f"{sum(case.holds(suggest(case.typed)) for case in cases) / len(cases):6.1%}"


def standard_library(folder: Path) -> None:
    root = Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src")
    shutil.copytree(root, checkout := folder / "go", ignore=shutil.ignore_patterns("cmd", "testdata"))
    for command in ("init -q", "add ."):
        subprocess.run(["git", "-C", checkout, *command.split()], check=True)
    started = time.monotonic()
    summary = foretype("index", "code", checkout, "--public")
    report("build", f"{time.monotonic() - started:.0f} s.", summary.splitlines()[-1])

    symbols, rng = symbols_in([str(checkout)]), random.Random(1)
    sampled = [ways(one, rng) for one in rng.sample([one for one in symbols if _is_public_api(one)], SAMPLED)]
    keystrokes = (
        case.typed[:end]
        for some in sampled
        for case in some.values()
        for end in range(1, len(case.typed) + 1)
    )
    (folder / "typed.txt").write_text("".join(f"{quote(typed)}\n" for typed in keystrokes))
    with foretype_service() as service:
        ours, theirs = ranking.over_http(service.url + SUGGEST), fzf(symbols, folder)
        report("keystrokes", replay(service.url, SUGGEST, folder / "typed.txt"))
        report(f"in the top {PLACES}", f"of {SAMPLED:,}; of the first {FOR_FZF}; fzf on those")
        for way in sampled[0]:
            cases = [some[way] for some in sampled]
            report(f"  {way}", rate(ours, cases), rate(ours, cases[:FOR_FZF]), rate(theirs, cases[:FOR_FZF]))
        report("one commit", f"{_commit(checkout, ours):.1f} s from the command to the new symbol")


def _is_public_api(symbol: Symbol) -> bool:
    """Exported, of three parts or more, and not one of the many constants that are generated for each system."""
    is_aside = re.search(r"_test\.go|(^|/)(vendor|internal|syscall)/", symbol.path)
    is_exported = symbol.name[0].isupper() and symbol.path.endswith(".go") and "/" in symbol.path
    return symbol.kind != "file" and is_exported and not is_aside and len(parts_of(symbol.name)) >= 3


def _commit(checkout: Path, suggest: Callable[[str], list[str]]) -> float:
    for number, path in enumerate(sorted((checkout / "net/http").glob("[cst]*[!t].go"))[:FILES_IN_A_COMMIT]):
        with path.open("a") as file:
            file.write(f"\nfunc FreshlyCommitted{number}() {{}}\n")
    started = time.monotonic()
    foretype("update", "code", checkout)
    while "FreshlyCommitted0" not in suggest("FreshlyComm"):
        time.sleep(0.05)
    return time.monotonic() - started


def given_cases(path: Path, folders: Sequence[str], folder: Path) -> None:
    cases = [Case(*line.split("\t")[1:]) for line in path.read_text().splitlines()[1:]]
    foretype("index", "code", *folders, "--public")
    with foretype_service() as service:
        report(f"Foretype, of {len(cases)}", rate(ranking.over_http(service.url + SUGGEST), cases))
    report("fzf", rate(fzf(symbols_in(folders), folder), cases))


def main(arguments: Sequence[str]) -> None:
    with scratch_engine(), tempfile.TemporaryDirectory() as scratch:
        if arguments:
            given_cases(Path(arguments[0]), arguments[1:], Path(scratch))
        else:
            standard_library(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
