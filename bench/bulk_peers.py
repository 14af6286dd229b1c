"""The pipelines that bulk.py compares with. Each imports only what it needs: bulk_peers.py KIND ARCHIVE [OUTPUT]"""

import sys

from fastwarc.warc import ArchiveIterator, WarcRecordType


def with_frostwork():
    import frostwork
    from w3lib.encoding import http_content_type_encoding

    page = frostwork.Page().field_all("title", "title::text").field_all("link", "a::attr(href)")
    return lambda html, content_type: page.extract(html, encoding=http_content_type_encoding(content_type)).to_dict()


def with_selectolax():
    from selectolax.lexbor import LexborHTMLParser
    from w3lib.encoding import html_encoding, html_to_unicode

    def extract(html, content_type):
        is_utf8 = html_encoding(content_type, html) == "utf-8"
        tree = LexborHTMLParser(
            html.removeprefix(b"\xef\xbb\xbf") if is_utf8 else html_to_unicode(content_type, html)[1]
        )
        return {
            "title": [n.text() for n in tree.css("title")],
            "link": [n.attrs["href"] or "" for n in tree.css("a[href]")],
        }

    return extract


def main(kind, archive, output=None):
    with open(archive, "rb") as file:
        records = ArchiveIterator(file, record_types=WarcRecordType.response, parse_http=kind != "read")
        if kind == "read":
            for record in records:
                record.reader.read()
            return
        import pyarrow as pa
        import pyarrow.parquet as pq

        extract = with_frostwork() if kind == "frostwork" else with_selectolax()
        schema = pa.schema([("url", pa.string()), ("title", pa.list_(pa.string())), ("link", pa.list_(pa.string()))])
        with pq.ParquetWriter(output, schema) as writer:
            rows = []
            for record in records:
                row = extract(record.reader.read(), record.http_headers.get("Content-Type"))
                rows.append({"url": record.headers["WARC-Target-URI"], **row})
                if len(rows) == 1000:
                    writer.write_table(pa.Table.from_pylist(rows, schema))
                    rows = []
            writer.write_table(pa.Table.from_pylist(rows, schema))


if __name__ == "__main__":
    main(*sys.argv[1:])
