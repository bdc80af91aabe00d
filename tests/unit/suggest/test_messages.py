import pytest


def said(text, channel="ops", users=("ann", "bo", "cy"), scope=""):
    return [{"text": text, "user": user, "channel": channel, "scope": scope} for user in users]


CHAT = [
    *said("it says: No such file or directory"),
    *said("bash: foo: command not found. Unable to locate package"),
    *said("connection refused since 9fceb02d0ae598e95dc970b74767f19372d61af8, on db at 10.0.0.5"),
    *said("container registry", "platform-team", ("ann", "di", "ed")),
    *said("see https://wiki.example.com/runbooks/db#top and ~/.kube/config or build.gradle"),
    *said("<p>The <b>release</b> train&nbsp;left</p><style>p { color: red }</style>"),
    *said("teh note and a howto"),
    *said("contract terms", "merger", ("ann",), scope="legal"),
]


@pytest.fixture(scope="module")
def chat(collection_of):
    return collection_of(messages=CHAT)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("no such file", "No such file or directory"),
        ("command not f", "command not found"),
        ("unable to loc", "Unable to locate package"),
        ("connection r", "connection refused"),
        ("wiki.exa", "https://wiki.example.com/runbooks/db"),
        ("runbooks", "https://wiki.example.com/runbooks/db"),
        ("kube", "~/.kube/config"),
        ("build.g", "build.gradle"),
        ("release t", "release train left"),
    ],
)
def test_what_people_said_is_found(chat, typed, found):
    assert found in chat.texts(typed)


def test_ids_addresses_and_markup_are_in_no_phrase(chat):
    assert [chat.texts(typed) for typed in ("9fceb", "10.0", "color", "nbsp")] == [[]] * 4


def test_a_collection_without_tokens_publishes_no_link(collection_of):
    assert collection_of(messages=(CHAT, {"public": True})).texts("runbooks") == []


@pytest.mark.parametrize("typed", ["the ", "not ", "how to"])
def test_a_small_word_is_not_corrected(chat, typed):
    reply = chat.reply(typed)
    assert reply["correction"] is None
    assert "typo" not in [one["match"] for one in reply["suggestions"]]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("deploy from:a", ["deploy from:@ann"]),
        ("deploy from:@a", ["deploy from:@ann"]),
        ("ask @b", ["ask @bo"]),
        ("deploy in:", ["deploy in:#ops", "deploy in:#platform-team"]),
        ("deploy #team", ["deploy #platform-team"]),
        ("in:#ops con", ["in:#ops connection refused", "in:#ops connection"]),
        ("from:@di con", ["from:@di container registry", "from:@di container"]),
        (
            "#platform-team @ann con",
            ["#platform-team @ann container registry", "#platform-team @ann container"],
        ),
        ("in:#ops from:@di con", []),
        ("in:#mer", []),
        ("in:#merger con", []),
    ],
)
def test_operators_complete_at_the_end_and_narrow_from_before(chat, typed, expected):
    texts = chat.texts(typed)
    assert texts[: len(expected)] == expected
    assert bool(texts) == bool(expected)


def test_a_member_narrows_to_a_private_channel(chat):
    assert chat.texts("in:#merger con", scopes=["legal"])[0] == "in:#merger contract terms"


def test_the_whole_text_is_highlighted_and_carries_the_id(chat):
    assert chat.reply("deploy from:a")["suggestions"] == [
        {
            "text": "deploy from:@ann",
            "match": "prefix",
            "highlights": [(0, 14)],
            "data": {"kind": "person", "id": "ann"},
        }
    ]


def test_a_name_may_have_spaces(collection_of):
    chat = collection_of(
        messages=said("kafka lag", "Dev Ops", ("Mary Jane Watson", "bo", "cy")) + said("kafka up")
    )
    assert chat.texts("in:dev o") == ["in:#Dev Ops"]
    assert chat.texts("from:mary j") == ["from:@Mary Jane Watson"]
    assert chat.texts("in:#Dev Ops kafka ")[0] == "in:#Dev Ops kafka lag"
    assert chat.texts("from:@Mary Jane Watson in:#ops kafka u") == []


def test_a_phrase_is_not_followed_by_any_word_that_starts_right(collection_of):
    chat = collection_of(messages=said("how to install") + said("top tools"))
    assert (chat.texts("how to"), chat.texts("install ")) == (
        ["how to install"],
        ["install", "how to install"],
    )
