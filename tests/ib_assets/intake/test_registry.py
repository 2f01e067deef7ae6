import gzip
import json
import pickle

import pyarrow
import pyarrow.parquet
import pytest

from ib_assets.intake.entry import description, load_shard
from typecase.errors import BadSetting
from typecase.home.shards import shard_keys


def test_new_volumes_fill_the_last_shard_and_nothing_else_is_written(library):
    library.put({f"{name}.txt": name for name in "bcd"})
    library.add(shard_size=2)
    written = {path: path.stat().st_mtime_ns for path in library.registry.iterdir()}
    assert library.add(shard_size=2).new == 0
    assert written == {path: path.stat().st_mtime_ns for path in library.registry.iterdir()}
    library.put({"a.txt": "a", "e.txt": "e"})
    assert library.add(shard_size=2).new == 2
    shards = [[entry.name for entry in load_shard(library.registry, key)] for key in shard_keys(library.registry)]
    assert shards == [["b", "c"], ["d", "a"], ["e"]]
    assert pickle.loads(pickle.dumps(library.entries())) == library.entries()


def test_an_id_survives_a_move_and_an_edit(library):
    library.put({"old/a.txt": "a\fb", "old/p/1.txt": "c", "old/p/2.txt": "d", "old/r.jsonl": library.row("R", "e")})
    ids = library.add("old", language="German").volume_ids
    (library.root / "old").rename(library.root / "new")
    (library.root / "new/a.txt").rename(library.root / "new/b.txt")
    assert library.add("new").volume_ids == ids
    library.put({"new/b.txt": "edited"})
    assert library.add("new").volume_ids == ids
    assert library.texts() == [["edited"], ["e"], ["c", "d"]]
    assert {volume.metadata.language for volume in library.volumes()} == {"deu"}


def test_two_items_never_share_an_id(library):
    library.put({"a/x_djvu.txt": "one", "b/x_djvu.txt": "two", "a/y.txt": "same", "b/y.txt": "same"})
    library.put({"r.jsonl": library.row("R", "a") + library.row("R", "b") + library.row("R", "a")})
    ids = library.add().volume_ids
    assert len(ids) == len(library.entries()) == 6
    assert library.add().volume_ids == ids


def test_mending_a_file_clears_its_reject(library):
    whole = library.zipped({"390150/00000001.txt": "a", "390150/00000002.txt": "b"})
    library.put({"390150.zip": whole[:60], "r.jsonl": library.row("A", "a") + "{oops\n" + library.row("C")})
    library.add()
    assert [isinstance(result, str) for result in library.texts()] == [True, False, True, True]
    assert "r.jsonl: line 2" in library.texts()[2]
    library.put({"390150.zip": whole, "r.jsonl": "".join(library.row(name, name.lower()) for name in "ABC")})
    assert library.add().volume_ids == ["390150", "A", "B", "C"]
    assert sorted(library.texts()) == [["a"], ["a", "b"], ["b"], ["c"]]


@pytest.mark.parametrize("name", ["r.jsonl", "r.JSONL.gz", "r.parquet", "r.zip"])
def test_rows_are_read_in_any_order(library, name):
    rows = [library.row(f"B{n}", f"page {n}", None, language_gen="fra", date1_src="1859") for n in range(7)]
    text = "\ufeff" + "\r\n".join(rows)
    if name.endswith("parquet"):
        table = pyarrow.Table.from_pylist(list(map(json.loads, rows)))
        pyarrow.parquet.write_table(table, library.root / name, row_group_size=3)
    else:
        packed = {"gz": gzip.compress(text.encode()), "zip": library.zipped({"r.jsonl": text})}
        library.put({name: packed.get(name.rpartition(".")[2], text)})
    assert library.add().volume_ids == [f"B{n}" for n in range(7)]
    for n in (5, 1, 2, 6, 0, 0):
        assert library._texts(library.entries()[n]) == [f"page {n}", ""]
    assert {(v.metadata.language, v.metadata.year) for v in library.volumes()} == {("fra", 1859)}


def test_a_row_is_found_after_its_file_is_edited(library):
    library.put({"r.jsonl": library.row("A", "a") + library.row("B", "b")})
    library.add()
    library.put({"r.jsonl": library.row("B", "c\ud800")})
    gone, moved = library.texts()
    assert "no longer in the file" in gone
    assert moved == ["c?"]


@pytest.mark.parametrize(("name", "options"), [("absent", {}), ("a.txt", {"language": "Englsh"})])
def test_a_wrong_option_writes_nothing(library, name, options):
    library.put({"a.txt": "a"})
    with pytest.raises(BadSetting):
        library.add("a.txt", name, **options)
    assert not library.registry.exists()


@pytest.mark.parametrize(
    "saved",
    [
        "barcode,title,year,language\n007,Marées,1859,fr\nnone,X,,\n".encode(),
        "Our shelf\r\n\r\nBarcode ;Title;Year;Language\r\n;;;\r\n7;Marées;1859.0;French\r\nnone;X\r\n".encode("utf-16"),
        'ID\tTITLE\tDate\tlang\n007\t"Marées"\t[c1859]\tFRE\nnone\tX\tn.d.\t\n'.encode("cp1252"),
    ],
    ids=["clean", "spreadsheet", "tabs"],
)
def test_a_catalogue_as_people_save_it(library, tmp_path, saved):
    library.put({"r.jsonl": library.row("007", "a", author_src="Reed", language_gen="eng")})
    library.add()
    before = description(library.entries()[0])
    (tmp_path / "c.csv").write_bytes(saved)
    assert "(none)" in library.add(catalogue=tmp_path / "c.csv").notes[-1]
    library.add()
    metadata = library.volumes()[0].metadata
    assert (metadata.title, metadata.author, metadata.year, metadata.language) == ("Marées", "Reed", 1859, "fra")
    assert description(library.entries()[0]) != before


@pytest.mark.parametrize(
    ("catalogue", "cause"),
    [
        ("title,year\nA,1859", "no header"),
        ("file,title\nx.txt,A", "fits both"),
        ("file,title\na/x.txt,A\na\\x.txt,B", "differently"),
        ("file,title\na/x.txt,Tar, rope", "more cells"),
        ('file,title\na/x.txt,"Tar\nb/x.txt,Rope', "quotation"),
        ("file,year\na/x.txt,59", "not a year"),
        ("file,language\na/x.txt,Englsh", "not a language"),
    ],
)
def test_an_ambiguous_catalogue_is_refused(library, tmp_path, catalogue, cause):
    library.put({"a/x.txt": "a", "b/x.txt": "b"})
    (tmp_path / "c.csv").write_text(catalogue)
    with pytest.raises(BadSetting, match=cause):
        library.add(catalogue=tmp_path / "c.csv")
    assert not library.registry.exists()


def test_a_volume_that_breaks_and_is_mended_keeps_its_id_and_place(library):
    whole = library.zipped({"1.txt": "a", "2.txt": "b"})
    library.put({"a.zip": whole, "b.txt": "c"})
    ids = library.add(shard_size=1).volume_ids
    library.put({"a.zip": whole[:60]})
    assert library.add(shard_size=1).volume_ids == ids
    assert "cut short" in library.texts()[0]
    library.put({"a.zip": whole})
    assert library.add(shard_size=1).volume_ids == ids
    assert library.texts() == [["a", "b"], ["c"]]


def test_a_folder_and_one_inside_it_add_the_same_volume(library):
    library.put({"a/b/1.txt": "a", "a/b/2.txt": "b"})
    library.add("a/b", "a/b/1.txt", "a")
    assert library.texts() == [["a", "b"]]
