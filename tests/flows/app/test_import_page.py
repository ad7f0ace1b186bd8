import re
import shutil
import socket

import pandas as pd
import pytest
from playwright.sync_api import expect

from browsing import RunningApp, app_client, fits_the_screen
from clubs import CASES
from matchfit_flows.club import uploads
from matchfit_flows.club.history import list_entries
from studies import edit

MARKUP = "<img src=x onerror=alert(1)>"
UNKNOWN = f"""Zawodnik;Dzień;Dystans;{MARKUP}
Ana Ruiz;02.03.2025;5,5;<b>3</b>
{MARKUP};02.03.2025;6,25;
"""
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def send(client, name, content):
    return client.post("/import/upload", files=[("files", (name, content))])


def press(page, name):
    """By the keyboard."""
    button = page.get_by_role("button", name=name)
    button.wait_for()
    page.wait_for_load_state()  # Else this page's own load would pass for the next one's.
    with page.expect_event("load"):
        button.press("Enter")
    assert fits_the_screen(page)
    assert not page.locator("main img").count()


def test_every_change_needs_the_token_and_the_apps_own_origin(store):
    store.add(CASES / "am.csv")
    with app_client(store.root) as client:
        here = send(client, "pm.csv", (CASES / "pm.csv").read_bytes()).url.path
        waiting = uploads.waiting_uploads(store.workspace)
        steps = [
            "kinds",
            "answers",
            "start-again",
            "mode",
            "choose",
            "columns",
            "import",
            "discard",
        ]
        paths = [f"{here}/{step}" for step in steps]
        paths += ["/import/upload", "/import/off", "/import/undo/1", "/injuries", "/model/retrain"]
        form = {"first": "2025-01-01", "last": "2025-01-02", "athlete": "Ana Ruiz"}
        form["date"] = "2025-01-01"
        for path in paths:
            elsewhere = {"Origin": "http://127.0.0.1:1"}
            assert client.post(path, data=form, headers=elsewhere).status_code == 403
        client.cookies.clear()
        for path in paths:
            assert client.post(path, data=form).status_code == 403
        for path in ("/import", here, "/injuries", "/model", "/model/report.html"):
            assert client.get(path).status_code == 403
        assert uploads.waiting_uploads(store.workspace) == waiting
        assert client.app.state.jobs.last is None
    assert len(list_entries(store.workspace)) == 1


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "a.csv is empty"), (bytes(range(256)), "a.csv is not a text file")]
)
def test_a_file_that_cannot_be_read_is_named_without_its_folder(store, content, cause):
    with app_client(store.root) as client:
        page = send(client, "a.csv", content).text
    assert f">{cause}" in page
    assert uploads.waiting_uploads(store.workspace) == []


def test_a_file_past_the_limit_is_refused_and_not_kept(store, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_BYTES", 2**20)
    with app_client(store.root) as client:
        refusal = send(client, "big.csv", b"1" * (2**20 + 1))
        assert "big.csv is larger than the limit of 1 MB" in refusal.text
        assert not list(store.workspace.scratch.glob("uploads/*"))


def test_files_of_several_kinds_go_in_one_kind_at_a_time(store):
    names = ["injury_log.csv", "steady.csv"]
    with app_client(store.root) as client:
        files = [("files", (name, (CASES / name).read_bytes())) for name in names]
        here = client.post("/import/upload", files=files).url.path
        for _ in range(2):  # as with a double click
            page = client.post(f"{here}/import?kind=sessions").text
        assert "Preview of injuries" in page
        assert len(store.distances()) == 636
        assert store.read().injuries.empty


def test_the_preview_gives_speeds_in_the_files_unit(store):
    with app_client(store.root) as client:
        page = send(client, "a.csv", (CASES / "../exports/openfield_1.csv").read_bytes()).text
    assert re.search(r">[23]\d(\.\d)? km/h<", page)


def test_a_simulated_club_shows_its_injuries_and_takes_no_change(store):
    edit(store.root, {"data": {"file": None, "club": {"simulation": {"athletes": 5, "days": 200}}}})
    shutil.rmtree(store.folder)
    with app_client(store.root) as client:
        assert "Incidence and burden" in client.get("/injuries").text
        assert "This club is simulated" in client.get("/import").text
        assert client.get("/model").status_code == 200
        assert send(client, "a.csv", b"a,b").status_code == 400
    assert uploads.waiting_uploads(store.workspace) == []


def test_a_replacement_asks_with_its_count(store):
    store.add(CASES / "steady.csv")
    with app_client(store.root) as client:
        here = send(client, "a.csv", (CASES / "replace_typo.csv").read_bytes()).url.path
        page = client.post(f"{here}/mode", data={"mode": "replace"}).text
        assert re.search(r"would drop \d{3} stored rows", page)
        assert "a question is open" in client.post(f"{here}/import?kind=sessions").text
        assert len(store.distances()) == 636
        client.post(f"{here}/answers", data={"question-1": "drop", "answer-1": "yes"})
        client.post(f"{here}/import?kind=sessions")
    assert len(store.distances()) < 20


@pytest.mark.slow
def test_a_newcomer_maps_a_file_answers_declares_days_off_and_undoes(store, page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else 1 / 0)
    with RunningApp(store.root) as app:
        app.open(page, "/import")
        expect(page.get_by_role("heading", level=1)).to_have_text("Welcome to matchfit")
        page.evaluate(DROP, [["<i>day.csv", UNKNOWN]])
        page.get_by_label("Sessions", exact=True).press("Space")
        press(page, "Continue")

        expect(page.locator(".values").last).to_have_text("<b>3</b>")
        page.get_by_label("Zawodnik holds").select_option("athlete")
        page.get_by_label("Dystans holds").select_option("date")
        page.get_by_role("button", name="Preview").click()
        expect(page.get_by_role("alert")).to_contain_text("Two columns are chosen as “date”")
        page.get_by_label("Dystans holds").select_option("distance")
        page.get_by_label("Unit or scale of Dystans").select_option("km")
        press(page, "Preview")
        page.get_by_role("radio", name="dmy").press("Space")
        press(page, "Continue")
        expect(page.get_by_role("row", name="Dystans")).to_contain_text("5,875 m")
        assert store.distances() == []
        press(page, "Import this file")
        assert store.distances() == [6250, 5500]

        later = UNKNOWN.replace("02.03", "20.03").replace("Ana Ruiz", "Ana Riuz")
        file = {"name": "later.csv", "mimeType": "text/csv", "buffer": later.encode()}
        page.get_by_label("Drop files here").set_input_files([file])
        page.get_by_role("radio", name="The same athlete").press("Space")
        press(page, "Continue")
        press(page, "Import this file")
        press(page, "The squad was off from Mon 3 Mar 2025")
        assert store.read().sessions["athlete"].nunique() == 2
        press(page, "Undo entry 2")

        page.evaluate(DROP, [["left.csv", UNKNOWN]])
        expect(page.get_by_role("heading", level=1)).to_have_text("Preview of sessions")
        app.restart()
        assert uploads.waiting_uploads(store.workspace) == []
        app.open(page, "/import")
        expect(page.locator(".ledger > li")).to_have_count(4)
        expect(page.locator(".ledger")).to_contain_text("undone by 4")
        assert (store.distances(), len(store.read().days_off)) == ([6250, 5500], 17)
        page.get_by_role("link", name="Open the briefing").click()
        expect(page.locator("main")).to_contain_text("3 Mar 2025")

        # Among many columns, one is found by its header.
        bands = {f"Band {n}": n for n in range(60)}
        wide = pd.DataFrame([{"Player": "Ana Ruiz", "Day": "2025-04-01", **bands}])
        app.open(page, "/import")
        page.evaluate(DROP, [["wide.csv", wide.to_csv(index=False)]])
        page.get_by_role("radio", name="Sessions").press("Space")
        press(page, "Continue")
        page.get_by_text("60 other columns").press("Enter")
        page.get_by_label("Find a column").fill("band 42")
        expect(page.locator("#others > li:visible")).to_have_count(1)
        page.get_by_label("Band 42 holds").press_sequentially("sprints")
        press(page, "Preview")
        expect(page.get_by_role("row", name="Band 42")).to_contain_text("sprints")

        # An upload past the limit is refused on its headers alone.
        [cookie] = [
            c for c in page.context.cookies() if app.origin.endswith(c["name"].split("-")[1])
        ]
        host, port = app.origin.removeprefix("http://").split(":")
        with socket.create_connection((host, int(port)), timeout=5) as connection:
            connection.sendall(
                f"POST /import/upload HTTP/1.1\r\nHost: {host}:{port}\r\nOrigin: {app.origin}\r\n"
                f"Cookie: {cookie['name']}={cookie['value']}\r\n"
                f"Content-Length: {uploads.MOST_BYTES + 1}\r\n\r\n".encode()
            )
            assert connection.recv(100).startswith(b"HTTP/1.1 413")
