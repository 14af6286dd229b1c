"""Scores `layout` on real PDFs. HTML documents are left out, since their layout depends on the machine's fonts."""

import json
from difflib import get_close_matches
from statistics import mean

import fastwrap
from testbed import EXAMPLE_MODELS
from testbed.corpus import is_tuning_name
from testbed.layout_cases import cases, record_of
from testbed.metrics import as_list, bag_f1

_LEAST_NAME_SIMILARITY = 0.8


def _letters(text):
    return "".join(filter(str.isalnum, (text or "").casefold()))


def _labelled_pdfs(folder):
    for path in sorted(folder.glob("*.truth.json")):
        truth = json.loads(path.read_bytes())
        document = folder / truth.get("document", path.name.replace(".truth.json", ".pdf"))
        if document.exists():
            yield document, truth


def _extracted(model, document, page=None):
    """Return the document's record, or an empty one if the document is refused."""
    try:
        return fastwrap.LayoutReader(model, pages=page).extract(document)
    except fastwrap.PageError:
        return {}


def timetable_f1(document, truth):
    wanted = [(_letters(time["name"]), time["hour"], time["minute"]) for time in truth["records"]]
    names, found = sorted({name for name, _, _ in wanted}), []
    for stop in _extracted(EXAMPLE_MODELS / "timetable.toml", document, truth["page"]).get("stop", ()):
        name = next(iter(get_close_matches(_letters(stop["name"]), names, 1, _LEAST_NAME_SIMILARITY)), None)
        found += [(name, time["hour"], time["minute"]) for time in as_list(stop["time"])]
    return bag_f1(found, wanted)


def _model_of_columns(truth):
    """Return a model that only names the table's columns, and says which of them are never empty."""
    lines = []
    for column, label in enumerate(truth["header"]):
        lines.append(f"[row.c{column}]")
        if label:
            lines.append(f"label = {json.dumps(label, ensure_ascii=False)}")
        if all(row[column] for row in truth["rows"]):
            lines.append("count = 1")
    return fastwrap.parse_model("\n".join(lines))


def _cells(rows):
    """Return each cell that has text, with its column and the first cell of its row."""
    cells = [(_letters(row[0]), column, _letters(row[column])) for row in rows for column in range(1, len(row))]
    return [(head, column, text) for head, column, text in cells if text]


def table_f1(document, truth):
    records = _extracted(_model_of_columns(truth), document, truth["page"]).get("row", ())
    rows = [[record.get(f"c{column}") for column in range(len(truth["header"]))] for record in records]
    return bag_f1(_cells(rows), _cells(truth["rows"]))


def invoice_verdicts(document, truth):
    """Yield whether the number, the total and the list of amounts are right, or None for each that is absent."""
    [invoice, *_] = _extracted(EXAMPLE_MODELS / "invoice.toml", document).get("invoice") or [{}]
    amounts = sorted(abs(line["amount"]) for line in invoice.get("line", ()))
    yield _letters(invoice["number"]) == _letters(truth["number"]) if invoice.get("number") else None
    yield abs(invoice["total"]) == truth["total"] if invoice.get("total") else None
    yield amounts == sorted(truth["amounts"]) if amounts else None


def score_figures(corpus, is_tuning):
    """Yield how often an accepted reading is right, and how close its score is to being right or wrong."""
    records = [(case, record) for case in cases(corpus, is_tuning) if (record := record_of(case))]
    outcomes = [(case.is_right(record), next(iter(record.values()))[0]["_score"]) for case, record in records]
    yield "accepted readings that are right", mean(is_right for is_right, _ in outcomes)
    yield "score: 1 minus its mean squared error", 1 - mean((score - is_right) ** 2 for is_right, score in outcomes)


def figures(corpus, is_tuning):
    tables = [case for case in _labelled_pdfs(corpus / "pdf_tables") if is_tuning_name(case[0].stem) == is_tuning]
    yield "tables", mean(table_f1(*case) for case in tables)
    yield "timetables (tuned on them)", mean(timetable_f1(*case) for case in _labelled_pdfs(corpus / "timetables"))
    invoices = [path for path in sorted(corpus.glob("invoices/*.pdf")) if is_tuning_name(path.stem) == is_tuning]
    verdicts = [verdict for case in _labelled_pdfs(corpus / "invoices") for verdict in invoice_verdicts(*case)]
    yield "invoices: values that are right (tuned on them)", mean(verdict is True for verdict in verdicts)
    yield "invoices: values that are not wrong", mean(verdict is not False for verdict in verdicts)
    for model in ("timetable", "proceedings"):
        records = [_extracted(EXAMPLE_MODELS / f"{model}.toml", path) for path in invoices]
        yield f"invoices that the model {model} refuses", mean(not any(record.values()) for record in records)
    yield from score_figures(corpus, is_tuning)
