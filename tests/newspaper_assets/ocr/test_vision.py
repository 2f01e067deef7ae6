import base64
import io
import json
import logging
import socket
import threading
import traceback
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.second_reading import neural_ocr
from newspaper_assets.ocr.tables import NEURAL_OCR, TESSERACT_OCR
from typecase.errors import BadSetting, MachineFault
from typecase.graph.tables import rows_of
from typecase.home.settings import Models, Settings, Vision
from typecase.intake.locations import Location
from typecase.ocr.vision import fitted_size

TRUE = "The steamer Alice left the harbour on Monday with forty passengers, and has not been heard of since."
SEEN = TRUE.replace("The", "Tbe").replace("forty", "fortv")
KEY = "made-up-key-4711"
HANG, DROP, DRIP = "hang", "drop", "drip"


def completion(text=TRUE, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}


def error(code, message="no", **headers):
    return code, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        address = body["messages"][0]["content"][0]["image_url"]["url"]
        image = Image.open(io.BytesIO(base64.b64decode(address.removeprefix("data:image/png;base64,"))))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], "image": image} | body)
        answer = self.server.answer(image)
        with suppress(ConnectionError):
            if answer == HANG:
                self.server.closing.wait()
            elif answer == DRIP:
                self.start(200, 1_000_000)
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b" ")
            elif answer != DROP:
                code, content, *headers = answer
                data = (content if isinstance(content, str) else json.dumps(content)).encode()
                self.start(code, len(data), *headers)
                self.wfile.write(data)

    def start(self, code, length, headers=()):
        self.send_response(code)
        for name, value in {"Content-Length": length, **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.requests, mock.closing, mock.answer = [], threading.Event(), lambda _: completion()
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        yield mock
        mock.closing.set()
        mock.shutdown()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The waits between tries, which are noted and not waited."""
    noted = []

    async def note(seconds):
        noted.append(seconds)

    monkeypatch.setattr("typecase.ocr.vision.sleep", note)
    monkeypatch.delenv("TYPECASE_VISION_KEY", raising=False)
    return noted


@pytest.fixture
def read(server, tmp_path):
    """Reads a page whose crop number n is all of grey n, so that the server can tell the crops apart."""

    def run(seen=(SEEN,), model="rednote-hilab/dots.mocr", confidence=0.9, engine="tesseract", **vision):
        page = Image.new("L", (600, 100 * len(seen)))
        crops, firsts = [], []
        for crop, text in enumerate(seen):
            box = [0, 100 * crop, 600, 100 * crop + 100]
            page.paste(crop, box)
            place = dict(zip(("x0", "y0", "x1", "y1"), box, strict=True))
            words = [{"text": word, "line": 0, **place, "confidence": confidence} for word in text.split()]
            crops.append({"crop": crop, "shape": "text", "straight_box": box, "skew": 0})
            firsts.append({"crop": crop, "text": text, "words": words, "fraktur": False, "engine": engine})
        page.save(path := tmp_path / "page.png")
        vision = {"url": f"http://127.0.0.1:{server.server_port}/v1/", "attempts": 3} | vision
        settings = Settings(models=Models(second_ocr=model), vision=Vision(**vision))
        scan = Scan("scan", "issue", str(path), image=Location(str(path)))
        inputs = pl.DataFrame(crops, CROPS.schema), pl.DataFrame(firsts, TESSERACT_OCR.schema)
        return rows_of(NEURAL_OCR, "scan", neural_ocr(settings, scan, *inputs)).to_dicts()

    return run


def grey(image):
    return image.getpixel((0, 0))


def test_a_crop_is_sent_as_published(server, read, monkeypatch):
    monkeypatch.setenv("TYPECASE_VISION_KEY", KEY + "\n")
    (row,) = read(served_as="model")
    assert (row["text"], row["engine"], row["status"], row["reason"]) == (TRUE, "rednote-hilab/dots.mocr", "ok", None)
    (sent,) = server.requests
    assert (sent["path"], sent["key"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (sent["model"], sent["temperature"], sent["max_tokens"]) == ("model", 0, 4096)
    assert sent["image"].size == (1232, 224)
    assert sent["messages"][0]["content"][1]["text"].startswith("<|img|><|imgpad|><|endofimg|>Extract")


def test_another_model_gets_no_marks_of_dots_and_no_key_is_made_up(server, read):
    read(model="someone/reader")
    (sent,) = server.requests
    assert (sent["model"], sent["key"]) == ("someone/reader", None)
    assert "<|" not in sent["messages"][0]["content"][1]["text"]


def test_delivered_text_is_not_read_again_and_none_reads_nothing(server, read):
    assert read(engine="delivered") == read(model="none") == server.requests == []


@given(st.integers(1, 20_000), st.integers(1, 20_000))
def test_any_crop_fits_the_published_bounds(width, height):
    across, down = fitted_size(width, height)
    assert across % 28 == down % 28 == 0
    assert max(across, down) <= 200 * min(across, down)
    assert 150_000 <= across * down <= 1_000_000
    if max(width, height) < 50 * min(width, height):
        assert across * down >= 250_000
        assert across / down == pytest.approx(width / height, rel=0.35)


def test_requests_run_side_by_side_up_to_the_bound_and_rows_keep_their_crops(server, read):
    together, flying, most = threading.Barrier(3), set(), []

    def answer(image):
        flying.add(grey(image))
        most.append(len(flying))
        together.wait(20)
        flying.remove(grey(image))
        return completion(f"{TRUE} {grey(image)}")

    server.answer = answer
    assert [row["text"] for row in read([SEEN] * 9, concurrency=3)] == [f"{TRUE} {crop}" for crop in range(9)]
    assert max(most) == 3


PASSING = [
    error(500),
    error(502),
    error(504),
    DROP,
    (200, "<html>Sign in</html>"),
    (200, {"choices": []}),
    completion(["parts"]),
    completion("The ste", "abort"),
    completion(None, "error"),
]


@pytest.mark.parametrize("failure", [*PASSING, error(429), error(503)], ids=str)
def test_a_passing_failure_is_tried_again(server, read, failure):
    answers = iter([failure, failure, completion()])
    server.answer = lambda _: next(answers)
    assert [row["status"] for row in read()] == ["ok"]


def test_retry_after_is_heeded_in_seconds_or_as_a_date_up_to_a_limit(server, read, pauses):
    past = format_datetime(datetime.now(UTC) - timedelta(minutes=1), usegmt=True)
    far = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    answers = iter([*(error(429, Retry_After=value) for value in ("47", past, far, "soon")), completion()])
    server.answer = lambda _: next(answers)
    assert read(attempts=5)[0]["status"] == "ok"
    assert pauses[:3] == [47, 0, 120]
    assert 0 <= pauses[3] <= 30


@pytest.mark.parametrize("failure", [*PASSING, error(400), HANG, DRIP], ids=str)
def test_a_crop_that_always_fails_is_marked_and_the_others_go_on(server, read, failure):
    server.answer = lambda image: failure if grey(image) == 1 else completion()
    rows = read([SEEN] * 3, **{"timeout_seconds": 1, "attempts": 2} if failure in (HANG, DRIP) else {})
    assert [(row["status"], row["text"]) for row in rows] == [("ok", TRUE), ("failed", None), ("ok", TRUE)]
    assert rows[1]["reason"]


def test_an_image_beyond_the_servers_budget_is_shrunk(server, read):
    server.answer = lambda image: error(400) if image.width * image.height > 50_000 else completion()
    assert read()[0]["status"] == "ok"
    first, second, third = (sent["image"].width * sent["image"].height for sent in server.requests)
    assert first >= 2 * second >= 4 * third


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (error(401), "wants a key.*TYPECASE_VISION_KEY"),
        (error(404, "The model does not exist."), r"does not serve .*does not exist.*vision\.served_as"),
        (error(307, Location="/elsewhere"), r"HTTP 307.*vision\.url"),
        (error(400, "max_tokens is too large"), r"max_tokens is too large.*vision\.max_tokens"),
        (error(429), "not available"),
        (error(503), "not available"),
        (error(500, "engine dead"), "engine dead"),
        ((200, "<html>"), "no chat completion"),
        (DROP, "connection broke"),
        (HANG, r"vision\.timeout_seconds"),
    ],
    ids=str,
)
def test_a_server_that_reads_nothing_is_a_fault_of_the_machine_and_is_not_asked_on(server, read, failure, message):
    server.answer = lambda _: failure
    with pytest.raises(MachineFault, match=message):
        read([SEEN] * 20, concurrency=1, **{"timeout_seconds": 1, "attempts": 1} if failure == HANG else {})
    assert max(grey(sent["image"]) % 255 for sent in server.requests) <= 1


def test_a_server_that_fails_on_every_real_crop_is_a_fault_of_the_machine(server, read):
    server.answer = lambda image: completion("") if grey(image) == 255 else error(500, "out of memory")
    with pytest.raises(MachineFault, match=r"none of a page's 5 crops.*out of memory"):
        read([SEEN] * 5)


def test_a_server_that_is_down_is_a_fault_of_the_machine(read, pauses):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(MachineFault, match=r"at http://127\.0\.0\.1:\d+/v1 is not available.*vision\.url"):
            read(url=f"http://me:secret@127.0.0.1:{silent.getsockname()[1]}/v1")
    assert len(pauses) == 2


@pytest.mark.parametrize("url", ["", "no address", "file:///v1", "http://"])
def test_a_wrong_address_is_a_bad_setting(read, url):
    with pytest.raises(BadSetting, match=r"vision\.url"):
        read(url=url)


@pytest.mark.parametrize(("key", "code"), [(KEY, 401), (KEY, 404), (KEY, 500), (f"{KEY}\nx", 200), (f"{KEY}é", 200)])
def test_the_key_is_in_no_log_or_message(server, read, monkeypatch, caplog, key, code):
    monkeypatch.setenv("TYPECASE_VISION_KEY", key)
    caplog.set_level(logging.DEBUG)
    server.answer = lambda _: error(code, f"You sent {KEY}")
    with pytest.raises((MachineFault, BadSetting)) as raised:
        read()
    assert KEY not in caplog.text + "".join(traceback.format_exception(raised.value))


PRICES = "\n".join(f"Wheat, red winter, per bushel ........ {price}" for price in range(60, 90))
TABLE = "".join(f"<tr><td>Wheat, red winter, per bushel</td><td>{price}</td></tr>" for price in range(60, 90))
PROSE = "This image shows an old page of a newspaper, yellowed by age, on which no legible writing can be made out."


@pytest.mark.parametrize(
    ("seen", "reply", "status"),
    [
        (SEEN, completion(f"# **{TRUE}**"), "ok"),
        (PRICES, completion(f"<table>{TABLE}</table>"), "ok"),
        ("Schiffs⸗Nachrichten aus Zürich", completion("Schiffs-Nachrichten aus Zu\u0308rich"), "ok"),
        ("WAR", completion("WAR!"), "ok"),
        (SEEN, completion(TRUE + "\ud83d"), "ok"),
        (SEEN, completion(TRUE[:90], "length"), "cut_off"),
        (SEEN, completion(TRUE[:30]), "cut_off"),
        (SEEN, completion(TRUE + " heard of since" * 8), "loop"),
        (SEEN, completion(TRUE * 2), "loop"),
        ("LATEST NEWS", completion("LATEST NEWS\nLATEST NEWS"), "loop"),
        ("LATEST NEWS FROM THE WAR", completion("LATEST"), "cut_off"),
        (PRICES, completion(PRICES + " per bushel" * 9), "loop"),
        ("ditto " * 12, completion("ditto " * 13), "ok"),
        (SEEN, completion(TRUE[:40] + ". " * 2000, "length"), "loop"),
        (SEEN, completion(TRUE + "_" * 4000), "loop"),
        (SEEN, completion(TRUE, "repetition"), "loop"),
        (PRICES, completion(PRICES + PRICES[-43:] * 40), "loop"),
        ("", completion(PROSE), "invented"),
        ("", completion(PROSE, "length"), "invented"),
        ("~ ae .", completion(PROSE), "invented"),
        ("ii l", completion("Blank page"), "invented"),
        (SEEN, completion(PROSE), "invented"),
        (SEEN, completion(""), "empty"),
        ("", completion(None), "empty"),
        (SEEN, completion(TRUE, None), "failed"),
        (SEEN, completion(TRUE, "content_filter"), "failed"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_reply_is_kept_but_used_only_if_tesseract_bears_it_out(server, read, seen, reply, status):
    server.answer = lambda _: reply
    (row,) = read([seen])
    assert row["status"] == status
    assert bool(row["reason"]) == (status != "ok")
    assert row["text"] == (reply[1]["choices"][0]["message"]["content"] or "").replace("\ud83d", "?")


def test_a_true_reply_is_used_where_tesseract_read_badly(read):
    garbled = "Tlie stcamcr Aliee lcft tbe barbonr ou Mouday witb fortv passeugcrs, aud bas uot bccn hcard ol siuce"
    assert read([garbled], confidence=0.3)[0]["status"] == "ok"
