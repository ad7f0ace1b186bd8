"""Canonical tables as people save them, and what an import does to the stored ones."""

import shutil
from types import SimpleNamespace

import pandas as pd
import pytest

from matchfit.data.tables import read_table
from matchfit.errors import InputError
from matchfit_flows.club_store import import_files, read_source, read_store
from matchfit_flows.workspace import Workspace
from studies import PUBLIC_DATA, preset_params

CLEAN = "athlete,date,type,distance\nAna,2025-03-02,match,4820.5\nJosé,2025-03-14,training,\n"
SAVED = {
    "a European spreadsheet": "Load\n\nAthlete;Date;Type;Distance\n"
    "Ana;02.03.2025;Match;4.820,5\n;;;\nJosé;14.03.2025;TRAINING;n/a\n",
    "month first": CLEAN.replace("2025-03-02", "3/2/25").replace("2025-03-14", "3/14/25"),
    "named months": CLEAN.replace("2025-03-02", "2 Mar 2025").replace("2025-03-14", "14-Mar-25"),
    "serial dates": CLEAN.replace("2025-03-02", "45718").replace("2025-03-14", "45730.75"),
    "times and zones": CLEAN.replace("03-02", "03-02T23:30:00-05:00").replace(
        "03-14", "03-14 7:00"
    ),
    "notes and times": "athlete,date,type,distance,note,start\nAna,2025-03-02,match,4820.5,ok,"
    "10:30\nJosé,2025-03-14,training,,tired,9:00\n",
}
WRONG = {
    r"line 2, column 'date'.*day first or month first": "athlete,date,srpe\nAna,02/03/2025,1\n",
    r"line 3, column 'date': 'March' is not a date": CLEAN.replace("2025-03-14", "March"),
    r"line 2, column 'distance': '-4' is negative": CLEAN.replace("4820.5", "-4"),
    r"line 2, column 'distance': 'far' is not a number": CLEAN.replace("4820.5", "far"),
    r"line 2, column 'type': 'gym' is not one of training, match": CLEAN.replace("match", "gym"),
    r"line 2, column 'athlete': a blank cell": CLEAN.replace("Ana", ""),
    r"has no column 'date'": CLEAN.replace("date", "when"),
    r"has no column of numbers": "athlete,date\nAna,2025-03-02\n",
}


@pytest.fixture
def store(tmp_path):
    preset_params(tmp_path, "club", {"data": {"file": "club"}})
    workspace, folder = Workspace(tmp_path), tmp_path / "data/club"

    def add(*texts, kind="sessions", date_order=None):
        files = [tmp_path / f"new{i}.csv" for i in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text, encoding="utf-8")
        return import_files(workspace, kind, files, date_order)

    return SimpleNamespace(add=add, folder=folder, read=lambda: read_store(folder), root=tmp_path)


@pytest.mark.parametrize("how", SAVED)
def test_a_respelt_file_is_the_same_import(store, how):
    store.add(CLEAN)
    before = store.read().sessions
    assert "0 rows new or changed, 0 replaced" in store.add(SAVED[how])
    pd.testing.assert_frame_equal(store.read().sessions, before)


@pytest.mark.parametrize("message", WRONG)
def test_a_bad_file_is_named_and_nothing_of_the_import_goes_in(store, message):
    store.add(CLEAN)
    before = (store.folder / "sessions.csv").read_bytes()
    with pytest.raises(InputError, match=rf"new1\.csv.*{message}"):
        store.add(CLEAN.replace("Ana", "Bo"), WRONG[message])
    assert (store.folder / "sessions.csv").read_bytes() == before


def test_a_correction_replaces_other_columns_join_and_originals_are_kept(store):
    head = "athlete,date,session,distance\n"
    store.add(head + "Ana,2025-03-02,am,100\nAna,2025-03-02,pm,100\n")
    assert "1 rows new or changed, 1 replaced" in store.add(head + "ANA,2025-03-02,PM,250\n")
    store.add("athlete,date,session,srpe\nAna,02/03/2025,am,7\n", date_order="dmy")
    assert store.read().sessions[["distance", "srpe"]].fillna(0).to_numpy().tolist() == [
        [100, 7],
        [250, 0],
    ]
    assert len(list((store.root / "imports/sessions").iterdir())) == 3


def test_unnamed_sessions_of_a_day_add_up_and_a_daily_figure_loses_none_of_them(store):
    store.add("athlete,date,distance\nAna,2025-03-02,100\nAna,2025-03-02,200\n")
    store.add("athlete,date,srpe\nAna,2025-03-02,7\n")
    assert list(store.read().sessions["distance"]) == [100, 200]
    store.add("athlete,date,distance,srpe\nAna,2025-03-02,280,7\n")
    assert list(store.read().sessions["distance"]) == [280]


def test_a_short_file_in_another_script_keeps_its_names(store):
    name = "锯掂盖鄂锯掂盖鄂锯掂"
    store.add(CLEAN)
    store.add(f"athlete,date,contact,site\n{name},2025-03-02,no,left thigh\n", kind="injuries")
    assert list(store.read().injuries["athlete"]) == [name]


def test_a_name_like_a_formula_stays_text_and_stays_itself(store):
    store.add(CLEAN.replace("Ana", "=1+1"))
    assert "\n'=1+1," in (store.folder / "sessions.csv").read_text()
    assert list(store.read().sessions["athlete"]) == ["=1+1", "José"]


def test_an_injurys_dates_settle_each_others_order(tmp_path):
    (tmp_path / "log.csv").write_text("athlete,date,return_date\nAna,02/03/2025,14/03/2025\n")
    assert read_table("injuries", tmp_path / "log.csv")["date"][0] == pd.Timestamp("2025-03-02")
    (tmp_path / "log.csv").write_text("athlete,date,return_date\nAna,2025-03-02,2025-03-01\n")
    with pytest.raises(InputError, match=r"line 2, column 'return_date'.*before its date"):
        read_table("injuries", tmp_path / "log.csv")


def test_a_newer_store_is_refused(store):
    store.add(CLEAN)
    (store.folder / "format.txt").write_text("2")
    with pytest.raises(InputError, match="Upgrade matchfit"):
        store.add(CLEAN)


@pytest.mark.skipif(not (PUBLIC_DATA / "soccermon").exists(), reason="set MATCHFIT_PUBLIC_DATA")
def test_soccermons_zip_reads_as_its_folder(tmp_path):
    archive = shutil.make_archive(tmp_path / "subjective", "zip", PUBLIC_DATA, "soccermon")
    zipped, folder = read_source(tmp_path / archive), read_source(PUBLIC_DATA / "soccermon")
    assert len(folder.sessions) == 731 * 50
    for kind, table in vars(folder).items():
        pd.testing.assert_frame_equal(getattr(zipped, kind), table)
