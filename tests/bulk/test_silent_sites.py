"""A site whose pages are still in the input, but no longer give rows, fails the checks of a run."""

import pytest

import fastwrap

from .making import cli, response, warc_record, write_archive

NAME = '@one name\nname(S, X) <- document(_, S), subelem(S, css("h1"), X).\n'
ITEMS = 'item(S, X) <- document(_, S), subelem(S, css(".p"), X).\n'
ITEMS += '@one name\nname(S, X) <- item(_, S), subelem(S, css("h1"), X).\n'


def crawl(path, classes):
    members = [
        warc_record(f"https://{host}/{number}", response(f"<div class={name}><h1>Lamp {number}</h1>".encode()))
        for host, name in classes.items()
        for number in range(20)
    ]
    return write_archive(path, members)


def wrappers_by_host(folder):
    for name in "ab":
        (folder / f"{name}.elog").write_text(f'@match host "{name}.example"\n@match css(".{name}")\n{NAME}')
    return [folder], {"a.example": "a", "b.example": "b"}


def wrappers_by_markup(folder):
    for name in "ab":
        (folder / f"{name}.elog").write_text(f'@match css(".{name}")\n{NAME}')
    return [folder], {"a.example": "a", "b.example": "b"}


def one_wrapper_with_match(folder):
    (folder / "w.elog").write_text(f'@match css(".p")\n{NAME}')
    return [folder / "w.elog"], {"a.example": "p", "b.example": "p"}


def one_wrapper_of_rows(folder):
    (folder / "w.elog").write_text(ITEMS)
    return [folder / "w.elog", "--rows", "item"], {"a.example": "p", "b.example": "p"}


@pytest.mark.parametrize("write", [wrappers_by_host, wrappers_by_markup, one_wrapper_with_match, one_wrapper_of_rows])
def test_a_redesigned_site_fails_every_check(tmp_path, write):
    (tmp_path / "wrappers").mkdir()
    arguments, classes = write(tmp_path / "wrappers")
    before = crawl(tmp_path / "before.warc", classes)
    after = crawl(tmp_path / "after.warc", classes | {"b.example": "new"})
    assert len(cli("run", *arguments, before, "--report", tmp_path / "report.json").rows) == 40
    for check in (
        ["--baseline", tmp_path / "report.json"],
        ["--require", "name=90%"],
        ["--require-per-host", "name=90%"],
    ):
        assert cli("run", *arguments, before, *check).status == 0
        ran = cli("run", *arguments, after, *check)
        assert (ran.status, len(ran.rows)) == (1, 20), ran.err


def test_a_site_that_has_left_the_input_and_one_that_no_wrapper_is_for_fail_nothing(tmp_path):
    (tmp_path / "wrappers").mkdir()
    arguments, _ = wrappers_by_host(tmp_path / "wrappers")
    archive = crawl(tmp_path / "a.warc", {"a.example": "a", "other.example": "x"})
    ran = cli("run", *arguments, archive, "--require", "name=90%", "--require-per-host", "name=90%")
    assert ran.status == 0, ran.err


def test_a_site_that_has_begun_to_refuse_the_crawler_fails_the_baseline(tmp_path):
    for name, status in {"before": 200, "after": 403}.items():
        answers = {"a.example": response(b"<h1>Arc</h1>"), "b.example": response(b"<h1>Bell</h1>", status)}
        members = [warc_record(f"https://{host}/", answer) for host, answer in answers.items()]
        write_archive(tmp_path / f"{name}.warc", members * 20)
    cli("run", "-e", NAME, "before.warc", "--report", "report.json", cwd=tmp_path)
    ran = cli("run", "-e", NAME, "after.warc", "--baseline", "report.json", cwd=tmp_path)
    assert (ran.status, "50% of the pages are skipped for their status" in ran.err) == (1, True)
    assert len(list(fastwrap.read(tmp_path / "after.warc", status="2xx,403"))) == 40
