"""Whatever was run, stopped or copied, a home shows one version of each volume, and its own."""

import re
import shutil

import duckdb
import pytest

from tests.orchestration.running import sql, typecase, write_book


def test_a_view_shows_no_volume_whose_text_has_changed_under_it(tmp_path, warm_workers):
    home, book, other = tmp_path / "home", write_book(tmp_path / "a.txt", "Orm"), write_book(tmp_path / "b.txt", "Ure")
    typecase("books", book, other, "--until", "book_paragraphs", "--home", home)
    book.write_text(re.sub(r"((?:.*\n){20})", r"\1and here is a line that had been dropped\n", book.read_text()))

    def shown(view):
        return sorted(name[0] for (name,) in sql(home, f"select distinct volume_id from {view}"))

    typecase("run", "--until", "book_pages", "--home", home)
    assert (shown("book_lines"), shown("book_paragraphs")) == (["b"], ["a", "b"])
    typecase("run", "--until", "book_blocks", "--home", home)
    assert (shown("book_lines"), shown("book_sentences"), shown("book_paragraphs")) == (["a", "b"], ["b"], ["b"])
    typecase("run", "--until", "book_paragraphs", "--home", home)
    assert shown("book_paragraphs") == ["a", "b"]


def test_a_copied_catalog_reads_the_tables_beside_it(tmp_path, warm_workers):
    home = tmp_path / "home"
    typecase("books", write_book(tmp_path / "a.txt", "Orm"), "--until", "book_volumes", "--home", home)
    copy = shutil.copytree(home, tmp_path / "it's [a] copy")
    typecase("books", write_book(tmp_path / "b.txt", "Ure"), "--until", "book_volumes", "--home", home)
    for each, count in ((copy, 1), (home, 2)):
        with duckdb.connect(each / "catalog.duckdb", read_only=True) as catalog:
            assert catalog.sql("select count(*) from book_volumes").fetchall() == [(count,)]
    with duckdb.connect() as database:
        database.sql(f"attach '{home}/catalog.duckdb' as own (read_only)")
        assert database.sql("select count(*) from own.book_volumes").fetchall() == [(2,)]
        database.sql("detach own")
        database.sql(f"attach '{shutil.copytree(home, tmp_path / 'other')}/catalog.duckdb' as other (read_only)")
        with pytest.raises(duckdb.Error, match="tables of another home"):
            database.sql("select count(*) from other.book_volumes").fetchall()


def test_the_order_of_adding_changes_no_text(tmp_path, warm_workers):
    books = [write_book(tmp_path / "in" / f"{name}.txt", name) for name in ("Orm", "Ure")]
    books[0].write_text(books[0].read_text() + "\nThey met at the quag-\nstone in the morning.\n")
    books[1].write_text(books[1].read_text() + "\nThe quag-stone stood there, and the quagga by it." * 9)
    for book in books:
        typecase("books", book, "--until", "book_blocks", "--home", tmp_path / "apart")
    typecase("books", *books, "--until", "book_blocks", "--home", tmp_path / "together")
    for query in ("select text from book_blocks order by volume_id, block", "from book_language_models"):
        assert sql(tmp_path / "apart", query) == sql(tmp_path / "together", query)


def test_an_export_takes_up_an_edit_that_kept_the_size_and_the_date(tmp_path, warm_workers):
    home, book = tmp_path / "home", write_book(tmp_path / "a.txt", "Orm")
    typecase("books", book, "--until", "book_blocks", "--home", home)
    dated = shutil.copy2(book, tmp_path / "dated")
    shutil.copystat(dated, write_book(book, "Ure"))
    typecase("export", "books", tmp_path / "out", "--format", "text", "--home", home)
    (written,) = (tmp_path / "out").iterdir()
    assert ("Ure" in written.read_text(), "Orm" in written.read_text()) == (True, False)

    book.write_bytes(b"")
    typecase("books", write_book(tmp_path / "b.txt", "Ure"), "--no-run", "--home", home)
    said = typecase("export", "books", tmp_path / "out", "--format", "text", "--home", home, status=3)
    assert "lacks 1 rejected item" in said.out
