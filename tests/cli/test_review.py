"""The review options of the command and the API, against pasted replies and a scripted server."""

import json
import logging
import re
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from cli.sample_books import load_result, read_files, replace_names
from review.replies import PromptReader
from review.scripted_server import Response, build_completion, build_error, run_server
from review.stories import LIGHTHOUSE, TEAHOUSE

import novel2graph

KEY = "sk-review-0123456789abcdef"
MARKUP = "<script>alert(1)</script> & \\N"


@pytest.fixture(autouse=True)
def write_book(enter_working_directory, monkeypatch):
    Path("book.txt").write_text(LIGHTHOUSE, encoding="utf-8")
    monkeypatch.delenv("NOVEL2GRAPH_REVIEW_API_KEY", raising=False)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0.001)


@pytest.fixture(name="server")
def start_server():
    with run_server() as server:
        yield server


@pytest.fixture(name="review")
def build_review_runner(command, server, request):
    """Return a function that reviews with `server`, under a model name that no other test has."""
    model = f"model-{abs(hash(request.node.nodeid))}"

    def run_review(arguments="book.txt"):
        return command(
            f"{arguments} --format json --review-url {server.url} --review-model {model}"
        )

    run_review.model = model
    return run_review


def write_full_reply(prompt):
    change = prompt.build_change
    return prompt.format_reply(
        merges=[change(["Jasper Quill", "Hugh Vane"], "saw the face of Jasper")],
        relations=[
            change(["Owen Finch", "Ivy Pell"], "Owen had married Ivy", kinds=["spouse"]),
            change(["Mr. Crane", "Ivy Pell"], "Owen had married Ivy", kinds=["parent"])
            | {"passages": []},
        ],
        colours=[change(["Hugh Vane"], "waved a pistol", colour="negative")],
        descriptions=[change(["Owen Finch"], "Owen was kind", text=MARKUP)],
    )


def read_prompt(name="book.prompt.txt"):
    return PromptReader(Path("outputs", name).read_text(encoding="utf-8"))


def test_server_review_is_applied_recorded_and_cached(review, server):
    server.script = [write_full_reply]
    status, out, _ = review()
    assert status == 0
    assert re.search(rf"Sending [\d,]+ words about Book to {server.host}\.", out)
    assert "4 accepted, 1 dropped (1 with no passage)" in out
    result = novel2graph.load("outputs/book.json")
    assert result.engines["review"] == review.model
    jasper = result.character("Hugh Vane")
    assert jasper == result.character("Jasper") and jasper.sentiment < 0
    assert jasper.reviewed == ("identity", "sentiment")
    marriage = result.relation("Ivy", "Owen")
    assert (marriage.kinds, marriage.reviewed) == (("spouse",), ("kinds",))
    start, end = marriage.evidence["spouse"].passages[0]
    assert "Owen had married Ivy" in LIGHTHOUSE[start:end]
    assert "parent" not in result.relation("Mr. Crane", "Ivy").kinds
    (request,) = server.requests
    assert request.path == "/v1/chat/completions" and "authorization" not in request.headers
    assert request.body["response_format"]["json_schema"]["strict"]

    files = read_files()
    assert "Nothing is sent" in review().out
    assert len(server.requests) == 1 and read_files() == files


def test_review_file_gives_the_same_result_offline(review, server, command):
    server.script = [write_full_reply]
    review()
    status, _, err = command("book.txt --format json --out offline --cast outputs/book.review.toml")
    assert (status, err) == (0, "")
    assert load_result("book", "offline") == load_result("book")


def test_edited_review_file_is_kept(review):
    review()
    path = Path("outputs/book.review.toml")
    edited = path.read_text().replace("format = 1", 'format = 1\n[[character]]\nname = "Ivy"')
    path.write_text(edited)
    assert "has been modified" in review().err and path.read_text() == edited


def test_whole_book_review_is_withheld_from_a_partial_run(review, server, command):
    server.script = [write_full_reply]
    review()
    command("book.txt --format json --up-to 2 --out part --cast outputs/book.review.toml")
    assert not load_result("book", "part")["corrections"]


def test_model_text_is_not_markup(review, server, command):
    server.script = [write_full_reply]
    review()
    command("outputs/book.json --format html,svg,gexf --out drawn")
    files = read_files("drawn")
    assert b"alert(1)" in files["book.html"] and b'"isReviewed":true' in files["book.html"]
    assert not [name for name, content in files.items() if b"<script>alert" in content]


def test_cast_file_outranks_the_review(review, server):
    server.script = [write_full_reply]
    Path("cast.toml").write_text(
        '[[character]]\nname = "Jasper"\ndistinct = ["Hugh Vane"]\n'
        '[[relation]]\nbetween = ["Ivy", "Owen"]\nkinds = ["friend"]\n'
    )
    assert review("book.txt --cast cast.toml").status == 0
    result = novel2graph.load("outputs/book.json")
    assert result.character("Jasper") != result.character("Hugh Vane")
    relation = result.relation("Ivy", "Owen")
    assert (relation.kinds, relation.reviewed) == (("friend",), ())


def test_hidden_name_is_not_sent(review, server):
    Path("cast.toml").write_text('[[character]]\nname = "Mr. Crane"\nhide = true\n')
    assert review("book.txt --cast cast.toml").status == 0
    assert "Crane" not in server.requests[0].prompt.text


def test_split_addition_removal_and_renaming(review, server):
    def write_reply(prompt):
        change = prompt.build_change
        return prompt.format_reply(
            splits=[change(["Ivy Pell", "N1"], "said Miss Pell", names=["Miss Pell"])],
            missing=[change(["N2"], "brought Ivy some soup", name="the cook")],
            noncharacters=[change(["Hugh Vane"], "waved a pistol")],
            names=[change(["Mr. Crane"], "whose name was Silas", name="Silas Crane")],
            genders=[change(["N2"], "brought Ivy some soup", gender="female")],
            relations=[change(["N1", "Ivy Pell"], "said Miss Pell", kinds=["sibling"])],
        )

    server.script = [write_reply]
    assert "6 accepted, 0 dropped" in review().out
    result = novel2graph.summarise("book.txt", cast="outputs/book.review.toml")
    assert {c.name for c in result.characters} == {
        *("Ivy Pell", "Miss Pell", "Owen Finch", "Silas Crane", "Jasper Quill", "the cook")
    }
    assert result.character("the cook").gender == "female"
    assert result.relation("Miss Pell", "Ivy").kinds == ("sibling",)
    assert result.text == LIGHTHOUSE  # A non-character's name is not redacted.


@pytest.mark.parametrize(
    ("template", "encoding"),
    [
        ("Sure! Here it is:\n\n```json\n{reply}\n```\nAnything {{else}}?", "utf-8-sig"),
        ("You said:\n{prompt}\nThe model said:\njson\nCopy code\n{reply}", "utf-16"),
    ],
)
def test_pasted_reply(command, template, encoding):
    assert command("review book.txt").status == 0
    assert list(read_files()) == ["book.prompt.txt"]
    prompt = read_prompt()
    text = template.format(reply=write_full_reply(prompt), prompt=prompt.text)
    Path("reply.txt").write_text(text, encoding=encoding, newline="\r\n")
    status, out, _ = command("review book.txt --format json --review-reply reply.txt")
    assert status == 0 and "4 accepted" in out
    assert load_result("book")["engines"]["review"] == "unnamed"


@pytest.mark.parametrize(
    ("book", "is_truncated", "expected"),
    [("harbour", False, "answers another prompt"), ("book", True, "no complete JSON")],
)
def test_unusable_pasted_reply_is_refused(command, book, is_truncated, expected):
    command("review book.txt")
    prompt = read_prompt()
    # The chat's transcript includes the prompt, whose example is not the reply.
    text = prompt.text + write_full_reply(prompt)[:-40] if is_truncated else prompt.format_reply()
    Path("reply.txt").write_text(text, encoding="utf-8")
    status, _, err = command(f"{book}.txt --format json --review-reply reply.txt")
    assert status == 1 and expected in err
    assert "review" not in load_result(book)["engines"]


FAULTS = {
    "timed out": (None, 3),
    "rate limit": (build_error(429, "Slow down"), 3),
    "HTTP 503: Loading": (build_error(503, "Loading"), 3),
    "denied access": (build_error(401, f"Incorrect API key: {KEY[:9]}***"), 1),
    "HTTP 404: No [key]": (build_error(404, f"No\n{KEY}"), 1),
    "HTTP 400: Too long": (build_error(400, "Too long"), 3),
    "refusal": (build_completion(None, refusal="I cannot help."), 2),
    "refusal to": (build_completion("", "content_filter"), 2),
    "truncated": (build_completion('{"merges": [{"who"', "length"), 2),
    "not the JSON": (build_completion("A fine novel."), 2),
    "no chat completion": (Response(200, "<html>Log in</html>"), 2),
}


@pytest.mark.parametrize("expected", FAULTS)
def test_fault_gives_one_line_and_unreviewed_outputs(
    review, server, command, monkeypatch, expected
):
    monkeypatch.setenv("NOVEL2GRAPH_REVIEW_API_KEY", KEY)
    response, request_count = FAULTS[expected]
    server.script = [response]
    status, out, err = review("book.txt" + " --review-timeout 0.3" * (response is None))
    assert (status, len(server.requests)) == (1, request_count)
    (line,) = err.splitlines()
    assert "book.txt is not reviewed" in line and expected in line and KEY[:9] not in out + err
    command("book.txt --format json --out plain")
    assert read_files() == read_files("plain")
    server.script = [write_full_reply]
    assert review().status == 0  # A fault is not cached.


@pytest.mark.parametrize("fault", ["rate limit", "truncated", "not the JSON"])
def test_retry_recovers(review, server, fault):
    server.script = [FAULTS[fault][0], write_full_reply]
    assert "4 accepted" in review().out
    assert ("max_completion_tokens" in server.requests[1].body) == (fault == "truncated")


def test_server_without_structured_output_is_asked_for_less(review, server):
    server.script = [*[build_error(400, "Unknown response_format")] * 2, write_full_reply]
    assert "4 accepted" in review().out
    formats = [request.body.get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None]


def test_truncated_prompt_is_a_fault(review, server):
    server.script = [build_completion('{"merges": []}', usage={"prompt_tokens": 2048})]
    status, _, err = review(str(Path(__file__).parents[2] / "series/1-the-ferry-bell.txt"))
    assert status == 1 and "read only 2,048 tokens" in err


def test_only_the_review_key_is_sent_and_only_to_the_server(
    review, server, monkeypatch, caplog, cache
):
    caplog.set_level(logging.DEBUG)
    with run_server() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: ambient\nAuthorization: ambient")
        monkeypatch.setenv("NOVEL2GRAPH_REVIEW_API_KEY", f"{KEY}\n")
        novel2graph.summarise("book.txt")  # Any download of the encoder precedes the proxy.
        for name in ("OPENAI_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        server.script = [
            Response(307, "", (("Location", f"{other.url}/chat/completions"),)),
            lambda prompt: write_full_reply(prompt).replace("alert(1)", KEY),
        ]
        assert "redirect" in review().err
        assert review().status == 0
    assert not other.requests
    for request in server.requests:
        assert request.headers["authorization"] == f"Bearer {KEY}"
        assert "ambient" not in str(request.headers)
    assert KEY not in caplog.text and KEY not in str(read_files())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--review-url http://me:secret@{host}/v1 --review-model m", "takes no user name"),
        ("--review-url http://{host}/v1?key=secret --review-model m", "takes no user name"),
        ("--review-url me:secret@{host} --review-model m", "give an address"),
        ("--review-url http://me:secret --review-model m", "give an address"),
        ("--review-url http://{host}/v1", "needs --review-model"),
        ("--review-model m", "needs --review-url"),
        ("--review-url http://{host} --review-reply book.txt", "alternatives"),
        ("--review-reply absent.txt", "No such file"),
        ("--review-reply book.txt --review-tokens 100", "give 2500 or more"),
    ],
)
def test_invalid_option(command, server, options, expected):
    status, out, err = command(f"book.txt {options.format(host=server.host)}")
    assert status == 2 and expected in err and "secret" not in out + err
    assert not server.requests


def test_nothing_connects_without_review_url(command, monkeypatch):
    novel2graph.summarise("harbour.txt")  # The encoder is downloaded once.
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    monkeypatch.setenv("NOVEL2GRAPH_REVIEW_API_KEY", KEY)
    assert command("book.txt --format json --no-cache").status == 0
    assert command("review book.txt").status == 0
    Path("reply.txt").write_text(write_full_reply(read_prompt()), encoding="utf-8")
    assert command("book.txt --format json --review-reply reply.txt").status == 0
    assert not attempts


def test_default_run_imports_no_review_code():
    novel2graph.summarise("book.txt")
    script = (
        "import sys; from novel2graph.cli import main; main(['book.txt', '--format', 'json']);"
        "print([name for name in sys.modules if 'review' in name or name == 'openai'])"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert process.stdout.splitlines()[-1] == b"[]"


def test_partial_book_is_disguised_and_takes_no_free_text(review, server):
    def write_reply(prompt):
        married = re.search(r"(\w+) had married (\w+)", prompt.text)
        pair = [next(n for n in prompt.labels if name in n) for name in married.groups()]
        return prompt.format_reply(
            relations=[prompt.build_change(pair, married[0], kinds=["spouse"])],
            descriptions=[prompt.build_change(pair[:1], married[0], text="He drowns later")],
            names=[prompt.build_change(pair[:1], married[0], name="He drowns later")],
            missing=[prompt.build_change(["N1"], married[0], name="He drowns later")],
        )

    Path("Lighthouse.txt").write_text(LIGHTHOUSE, encoding="utf-8")
    server.script = [write_reply]
    status, out, _ = review("Lighthouse.txt --up-to 2")
    assert status == 0 and "1 accepted, 3 dropped" in out
    sent = json.dumps(server.requests[0].body)
    assert not re.search("Lighthouse|Ivy|Pell|Owen|Crane|Saltby|Jasper|pistol|descriptions", sent)
    assert "drowns" not in out + str(read_files())
    assert novel2graph.load("outputs/Lighthouse.json").relation("Ivy", "Owen").kinds == ("spouse",)
    (table,) = tomllib.loads(Path("outputs/Lighthouse.review.toml").read_text())["relation"]
    assert table["revealed-in"] == 2


def test_series_has_one_review_for_each_volume(review, server, command):
    Path("sequel.txt").write_text(replace_names(LIGHTHOUSE, basket="lantern"), encoding="utf-8")
    server.script = [write_full_reply]
    assert review("book.txt sequel.txt --series").status == 0
    assert len(server.requests) == 2
    assert load_result("series")["engines"]["review"] == review.model
    command(
        "book.txt sequel.txt --series --format json --out again --cast outputs/series.review.toml"
    )
    for stem in ("book", "sequel", "series"):
        assert load_result(stem, "again") == load_result(stem)


def test_series_with_a_failed_review_is_not_marked_reviewed(review, server):
    Path("sequel.txt").write_text(replace_names(LIGHTHOUSE, basket="lantern"), encoding="utf-8")
    server.script = [write_full_reply, build_error(404, "Gone")]
    assert review("book.txt sequel.txt --series").status == 1
    is_reviewed = ["review" in load_result(s)["engines"] for s in ("book", "sequel", "series")]
    assert is_reviewed == [True, False, False]


def test_api_reviews_a_chinese_book(server, capsys):
    def write_reply(prompt):
        change = prompt.build_change(["李明远", "王小兰"], "王小兰的表哥", kinds=["cousin"])
        description = prompt.build_change(["赵德贵"], "骗走了", text="茶馆的骗子")
        return prompt.format_reply(relations=[change], descriptions=[description])

    server.script = [write_reply]
    result = novel2graph.summarise(text=TEAHOUSE, review_url=server.url, review_model="中文")
    assert server.host in capsys.readouterr().err
    assert result.relation("李明远", "王小兰").reviewed == ("kinds",)
    assert result.character("赵德贵").description == "茶馆的骗子"
    (path,) = result.save("teahouse.review.toml")
    assert novel2graph.summarise(text=TEAHOUSE, cast=path).to_dict() == result.to_dict()


def test_api_raises_if_the_review_fails(server):
    server.script = [build_error(404, "No such model")]
    options = {"review_url": server.url, "review_model": "absent"}
    with pytest.raises(novel2graph.Novel2GraphError, match="not reviewed"):
        novel2graph.summarise("book.txt", **options)
    with pytest.warns(UserWarning, match="not reviewed"):
        results = novel2graph.summarise_all("book.txt", **options)
    assert results.failures and "review" not in results[0].engines


def test_stored_result_is_not_reviewed(review, server, command):
    command("book.txt --format json --out plain")
    status, _, err = review("plain/book.json")
    assert status == 1 and "Give the book itself" in err and not server.requests
