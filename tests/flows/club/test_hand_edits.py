"""Tables edited by hand, and saved as spreadsheets save them."""

import hashlib

import pytest

from matchfit.errors import InputError
from matchfit_flows.club.history import list_entries, undo
from matchfit_flows.club.notices import read_notices

EXPORT = (
    "athlete,date,start,distance,top_speed\n"
    "007,2025-03-02,09:30,6120,8.33333333333\n"
    "José,2025-03-02,09:30,5000,7.5\n"
    "Łukasz Modrić,2025-03-04,09:30,4000,7\n"
)
AMERICAN = (
    "athlete,date,session,type,start,source,distance,top_speed\r\n"
    "7,3/2/2025,,,9:30,,6120,8.333333333\r\n"
    "José,3/2/2025,,,9:30,,5000,7.5\r\n"
    "Łukasz Modrić,3/4/2025,,,9:30,,4000,7\r\n"
    ",,,,,,,\r\n"
)
GERMAN = (
    AMERICAN.replace(",", ";").replace(".", ",").replace("3/2/", "02.03.").replace("3/4/", "04.03.")
)
SAVED = {
    "American, UTF-8": lambda change: change(AMERICAN).encode("utf-8-sig"),
    "American, Windows-1252": lambda change: change(AMERICAN).encode("cp1252", "replace"),
    "British": lambda change: (
        change(AMERICAN).replace("3/2/", "02/03/").replace("3/4/", "04/03/").encode()
    ),
    "German": lambda change: change(GERMAN).encode("utf-8-sig"),
    "opened in the wrong encoding": lambda change: (
        change(AMERICAN)
        .encode()
        .decode("cp1252", "ignore")
        .replace("Åukasz", "Å\x81ukasz")
        .encode("utf-8-sig")
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_only_the_cell_that_was_changed_becomes_an_entry(store, how):
    store.add(EXPORT)
    before = store.tables()
    (store.folder / "sessions.csv").write_bytes(SAVED[how](str))
    assert store.in_step() == ""
    assert store.tables() == before

    (store.folder / "sessions.csv").write_bytes(
        SAVED[how](lambda text: text.replace("5000", "5500"))
    )
    assert "entry 2 (sessions: 1 changed)" in store.in_step()
    assert store.tables()["sessions.csv"] == before["sessions.csv"].replace(b"5000", b"5500")
    undo(store.workspace)
    assert store.tables() == before


def test_extra_columns_and_edits_outlast_later_imports(store):
    head = "athlete,date,distance\n"
    season = head + "Ana,2025-03-01,1000\nAna,2025-03-02,2000\nAna,2025-03-03,3000\n"
    store.add(season)
    (store.folder / "sessions.csv").write_text(
        "athlete,date,distance,Notes,jumps,later\n"
        "Ana,2025-03-03,3300,Tight calf,,\n"  # sorted the other way
        "Ana,2025-03-01,1000,,12,\n"
        "Bo,2025-03-01,900,,,\n"
    )
    assert "1 added, 2 changed, 1 removed" in store.in_step()
    assert "1 removed" in read_notices(store.workspace)[0].text
    assert "2 rows came in before" in store.add(season + "Ana,2025-03-04,4000\n")
    sessions = store.read().sessions
    assert sessions["distance"].tolist() == [1000, 900, 3300, 4000]
    assert sessions["notes"].fillna("").tolist() == ["", "", "Tight calf", ""]
    assert sessions["jumps"][0] == 12
    assert "later" in sessions

    sessions.drop(columns=["jumps", "later"]).to_csv(store.folder / "sessions.csv", index=False)
    store.in_step()
    assert not {"jumps", "later"} & set(store.read().sessions)
    undo(store.workspace, 2)
    assert store.distances() == [1000, 2000, 3000, 4000]


def test_an_edit_back_to_an_earlier_table_is_an_edit(store):
    store.add(EXPORT)
    md5 = hashlib.md5(store.tables()["sessions.csv"]).hexdigest()
    (cached := store.root / f".dvc/cache/files/md5/{md5[:2]}/{md5[2:]}").parent.mkdir(parents=True)
    cached.touch()
    store.edit("5000", "5500")
    assert "entry 3" in store.edit("5500", "5000")
    assert store.distances() == [6120, 5000, 4000]


def test_an_injury_is_ended_and_an_alias_given_by_hand(store):
    store.add("athlete,date,distance\nAna Ruiz,2025-03-01,1000\nNita,2025-03-02,2000\n")
    store.add("athlete,date,site\nAna Ruiz,2025-03-03,knee\n", kind="injuries")
    store.edit("2025-03-03,", "2025-03-03,2025-03-20", "injuries")
    (store.folder / "roster.csv").write_text("athlete,aliases,shirt\nAna Ruiz,Nita,7\n")
    store.add("athlete,date,site\nAna Ruiz,2025-03-03,knee\n", kind="injuries")
    club = store.read()
    assert club.injuries["return_date"].astype("str").tolist() == ["2025-03-20"]
    assert club.sessions["athlete"].tolist() == ["Ana Ruiz"] * 2
    assert club.roster["shirt"].tolist() == [7]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("5000", "far", "line 3, column 'distance'"), ("2025-03-04", "05/06/2025", "day first")],
)
def test_an_edit_that_cannot_be_read_is_refused_and_left_in_the_file(store, old, new, cause):
    store.add(EXPORT)
    with pytest.raises(InputError, match=f"sessions.csv.*{cause}.*edited by hand"):
        store.edit(old, new)
    assert new.encode() in store.tables()["sessions.csv"]
    (store.folder / "sessions.csv").unlink()
    assert len(list_entries(store.workspace)) == 1
    assert store.distances() == [6120, 5000, 4000]


def test_a_spreadsheet_that_was_open_during_imports_does_not_delete_them(store):
    store.add("athlete,date,distance\nAna,2025-03-01,1000\nBo,2025-03-01,2000\n")
    file = store.folder / "sessions.csv"
    on_screen = file.read_text("utf-8-sig")
    store.add("athlete,date,distance\nAna,2025-03-02,3000\nBo,2025-03-02,4000\n")
    store.add("athlete,date,minutes\nBo,2025-03-01,60\n")
    store.add("athlete,date,distance\nAna,2025-03-03,5000\n")

    typed = on_screen.splitlines()[-1].replace("Bo", "Cy").replace("2000", "2500")
    on_screen = f"{on_screen.replace('1000', '1100')}{typed}\n"
    for value in (1100, 1200):  # It stays open, and is saved again.
        file.write_text(on_screen.replace("1100", str(value)), "utf-8")
        assert "They are kept" in store.in_step()
        assert sorted(store.distances()) == [value, 2000, 2500, 3000, 4000, 5000]
        assert store.read().sessions["minutes"].sum() == 60
    assert any("They are kept" in str(notice) for notice in read_notices(store.workspace))


def test_some_rows_of_the_latest_import_or_all_of_a_table_can_be_deleted_by_hand(store):
    store.add("athlete,date,distance\nAna,2025-03-01,1000\n")
    store.add("athlete,date,distance\nAna,2025-03-02,3000\nBo,2025-03-02,4000\n")
    file = store.folder / "sessions.csv"
    lines = file.read_text("utf-8-sig").splitlines(keepends=True)
    file.write_text("".join(line for line in lines if "4000" not in line), "utf-8")
    store.in_step()
    assert store.distances() == [1000, 3000]
    file.write_text(lines[0], "utf-8")
    store.in_step()
    assert store.distances() == []


def test_a_file_that_holds_an_imports_correction_was_opened_after_it(store):
    store.add("athlete,date,distance\nAna,2025-03-01,1000\n")
    later = "athlete,date,distance\nAna,2025-03-01,1500\nAna,2025-03-02,3000\nBo,2025-03-02,4000\n"
    store.add(later, correct=True)
    file = store.folder / "sessions.csv"
    lines = file.read_text("utf-8-sig").splitlines(keepends=True)
    file.write_text("".join(line for line in lines if "03-02" not in line), "utf-8")
    assert "edit by hand" in store.in_step()
    assert store.distances() == [1500]
