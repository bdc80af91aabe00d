"""Trivial models of a collection. Each keeps every change for ever, and works its lists out anew.

A model has the steps that are particular to its kind of source. Each gives the command that it stands for.
Every text is `item WORD` or a bare word, and that word is found nowhere else.
"""

from itertools import count, product

SCOPES = ["", "a", "b"]
WORDS = [
    "".join(letters) for letters in product(["bla", "dru", "gri", "plo"], "lmnr", ["eza", "ovi", "uke"], "xt")
]


class Model:
    def __init__(self, rng, collection):
        self.rng, self.collection, self.clock = rng, collection, count(1)
        self._unused, self.words = rng.sample(WORDS, len(WORDS)), []
        self.was_restored = False

    def word(self):
        self.words.append(self._unused.pop())
        return self.words[-1]

    def file(self, rows):
        return self.collection.write(rows, "change.jsonl")

    def build(self):
        """It also sets `built`, which stands for that version in `visible`."""
        return self.rebuild()

    def bounds(self, version, scope):
        """The words that a caller with that scope must see, and those that they may."""
        words = {word for word, within in self.visible(version) if within in ("", scope)}
        return words, words


class Rows(Model):
    """Rows with ids, in two languages. Every source has the first, some have the second, and none the third."""

    steps = ("put", "put", "delete", "delete", "rebuild")
    always, sometimes, never = (0, 1), (2, 3), (4,)

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.changes = []

    def row(self, name, language):
        scope = self.rng.choice(["", *SCOPES])
        return (name, language), {
            "id": name,
            "text": f"item {self.word()}",
            "language": language,
            "scope": scope,
        }

    def rows(self, names, number=None):
        keys = list(product(names, ("en", "de")))
        return dict(self.row(*key) for key in self.rng.sample(keys, number or len(keys)))

    def build(self):
        self.built = next(self.clock), self.rows(self.always) | self.rows(self.sometimes, 2)
        self.collection.write(self.built[1].values(), "source.jsonl")
        return self.rebuild()

    def rebuild(self):
        """From the file as it was last written."""
        return "index", "terms", self.collection.folder / "source.jsonl", "--force"

    def put(self):
        rows = self.rows(self.always + self.never, 2)
        self.changes += [(next(self.clock), *pair) for pair in rows.items()]
        return "put", self.file(rows.values())

    def delete(self):
        [(key, row)] = self.rows(self.always + self.sometimes + self.never, 1).items()
        self.changes.append((next(self.clock), key, None))
        return "delete", key[0], "--language", key[1], *(() if "id" in row else ("--scope", key[2]))

    def visible(self, version):
        written, built = version
        rows = built | {key: row for at, key, row in self.changes if at > written or key not in built}
        return [(row["text"].split()[1], row["scope"]) for row in rows.values() if row]


class RowsWithoutIds(Rows):
    """The same, where each text is in every scope and language."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.always, self.sometimes, self.never = ((f"item {self.word()}",) for _ in range(3))

    def rows(self, names, number=None):
        keys = list(product(names, ("en", "de"), SCOPES))
        chosen = self.rng.sample(keys, number or len(keys))
        return {key: dict(zip(("text", "language", "scope"), key, strict=True)) for key in chosen}

    def build(self):
        command = super().build()
        # With public rows in both languages, no change to another scope would show.
        for language in ("en", "de"):
            self.built[1].pop((self.always[0], language, ""))
        self.collection.write([*self.built[1].values(), {"text": "other", "scope": ""}], "source.jsonl")
        return command

    def put(self):
        rows = {key: row for key, row in self.rows(self.always + self.never, 3).items() if key[2]}
        self.changes += [(next(self.clock), *pair) for pair in rows.items()]
        return "put", self.file([*rows.values(), {"text": "other", "language": "", "scope": ""}])


class Searches(Model):
    steps = ("put", "delete", "rebuild")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.searched, self.changed = [self.word() for _ in range(12)], {}

    def build(self):
        self.built = self.rng.sample(self.searched, 9)
        texts = ["other", *(f"item {word}" for word in self.built)]
        log = [{"query": text, "user": user, "time": "2024-03-14"} for text in texts for user in "xyz"]
        self.collection.write(log, "source.jsonl")
        return self.rebuild()

    def rebuild(self):
        return "index", "searches", self.collection.folder / "source.jsonl", "--force"

    def put(self):
        self.changed[word := self.rng.choice(self.searched)] = ["a"]
        return "put", self.file([{"text": f"item {word}", "scope": "a"}])

    def delete(self):
        self.changed[word := self.rng.choice(self.searched)] = []
        return "delete", f"item {word}"

    def visible(self, version):
        scopes = dict.fromkeys(version, ("",)) | self.changed
        return [(word, scope) for word, some in scopes.items() for scope in some]


class Updated(Model):
    """A build ends the updates before it, so an older export may lack them until the next build."""

    def bounds(self, version, scope):
        may, _ = super().bounds(version, scope)
        return may & version if self.was_restored else may, may


class Messages(Updated):
    """Three people say each public word. Each private one has an author of its own."""

    steps = ("post", "post", "close", "erase")

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.said, self.closed, self.erased = {}, set(), set()
        self.messages = [
            one for channel in ("all", "c1", "c2", "c3", "hr", "hr") for one in self.new(channel)
        ]

    def new(self, channel):
        self.said[word := self.word()] = channel
        users, scope = ([f"u{len(self.words)}"], "a") if channel == "hr" else ("xyz", "")
        return [{"text": f"item {word}", "user": user, "channel": channel, "scope": scope} for user in users]

    def rebuild(self):
        self.built = set(self.said)
        return "index", "messages", self.collection.write(self.messages, "source.jsonl"), "--force"

    def post(self):
        self.messages += (new := self.new(self.rng.choice(["all", "c1", "c2", "hr"])))
        return "update", "messages", self.file(new)

    def close(self):
        self.closed.add(channel := self.rng.choice(["c1", "c2", "c3"]))
        return (
            "update",
            "messages",
            self.file([{"text": "hi", "user": "x", "channel": channel, "scope": "b"}]),
        )

    def erase(self):
        message = self.rng.choice([one for one in self.messages if one["scope"]])
        self.erased.add(message["text"].split()[1])
        return "erase", "--user", message["user"]

    def visible(self, _):
        scopes = {"hr": "a"} | dict.fromkeys(self.closed, "b")
        return [
            (word, scopes.get(channel, "")) for word, channel in self.said.items() if word not in self.erased
        ]


class Code(Updated):
    """Each file defines one word. Builds read two repositories, and only updates the third."""

    steps = ("commit", "commit", "delete")
    scopes = (("api", ""), ("web", ""), ("vault", "a"))

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.files, self.absent, self.deleted = {}, {"vault"}, set()
        for name, _ in self.scopes * 2:
            self.add(name)

    def add(self, repository):
        (folder := self.collection.folder / repository).mkdir(exist_ok=True)
        self.files[word := self.word()] = folder / f"f{len(self.words)}.py"
        self.files[word].write_text(f"def item_{word}(): pass")

    def rebuild(self):
        self.built = {word for word, path in self.files.items() if path.parent.name != "vault"}
        return "index", "code", *(self.collection.folder / name for name in ("api", "web")), "--force"

    def commit(self):
        name, scope = self.rng.choice(self.scopes)
        if not self.was_restored:
            self.files.pop(
                self.rng.choice([word for word, path in self.files.items() if path.parent.name == name])
            ).unlink()
        self.add(name)
        self.absent.discard(name)
        return "update", "code", self.collection.folder / name, *(("--scope", scope) if scope else ())

    def delete(self):
        if not (names := sorted({"web", "vault"} - self.absent - self.deleted)):
            return self.commit()
        self.absent.add(name := self.rng.choice(names))
        self.deleted.add(name)
        return "delete", "--repo", name

    def visible(self, _):
        scopes = dict(self.scopes)
        return [
            (word, scopes[path.parent.name])
            for word, path in self.files.items()
            if path.parent.name not in self.absent
        ]

    def bounds(self, version, scope):
        return super().bounds(
            {
                word
                for word in version
                if word in self.files and self.files[word].parent.name not in self.deleted
            },
            scope,
        )
