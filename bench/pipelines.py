"""What typed results cost beside dicts, and the Polars expression and the DuckDB function beside `extract_arrow`."""

import argparse
import os
from dataclasses import dataclass
from typing import Annotated

os.environ["POLARS_MAX_THREADS"] = "1"  # `extract_arrow` has one core

import duckdb
import polars as pl
import pyarrow as pa
import pydantic

import fastwrap
from fastwrap import build, many, one

from .interfaces import best_seconds
from .pages import catalogue_pages, from_folder

ROUNDS = 7


@dataclass
class Product:
    name: Annotated[str, one("a")]
    link: Annotated[str, one("a::attr(href)")]
    price: Annotated[float | None, one(".price").number("en")]


@dataclass
class Listing:
    title: Annotated[str, one("title")]
    products: Annotated[list[Product], many("li.product")]


class ProductModel(pydantic.BaseModel):
    name: Annotated[str, one("a")]
    link: Annotated[str, one("a::attr(href)")]
    price: Annotated[float | None, one(".price").number("en")]


class ListingModel(pydantic.BaseModel):
    title: Annotated[str, one("title")]
    products: Annotated[list[ProductModel], many("li.product")]


@dataclass
class Link:
    text: Annotated[str, one()]
    href: Annotated[str, one("@href")]


@dataclass
class Links:
    title: Annotated[str | None, one("title")]
    links: Annotated[list[Link], many("a[href]")]


def shares_of_speed(pages, record_type, model):
    plain = fastwrap.compile(build(record_type).text)

    def extracting(wrapper):
        return lambda: sum(wrapper.extract(page) is not None for page in pages)

    pairs = {"dataclass / dict": (extracting(build(record_type)), extracting(plain))}
    if model:
        pairs["pydantic / dict"] = extracting(build(model)), extracting(plain)
    connection = duckdb.connect(config={"threads": 1})
    plain.register_duckdb(connection, "listing")
    for kind, column in (("bytes", pages), ("text", [page.decode() for page in pages])):
        table = pa.table({"html": column})
        connection.register(f"pages_as_{kind}", table)

        def by_arrow(table=table):
            return plain.extract_arrow(table["html"])

        def by_duckdb(kind=kind):
            return pa.table(connection.sql(f"select listing(html) from pages_as_{kind}"))

        query = pl.from_arrow(table).lazy().select(plain.polars("html"))
        pairs[f"Polars / extract_arrow, {kind}"] = query.collect, by_arrow
        pairs[f"DuckDB / extract_arrow, {kind}"] = by_duckdb, by_arrow
    for name, pair in pairs.items():
        seconds, reference_seconds = best_seconds(pair, ROUNDS)
        yield name, reference_seconds / seconds, sum(map(len, pages)) / 1e6 / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", metavar="FOLDER", help="also take the title and the links of these pages")
    folder = parser.parse_args().pages
    jobs = {
        "1.5 kB": (catalogue_pages(1, 20_000, "utf-8"), Listing, ListingModel),
        "170 kB": (catalogue_pages(150, 300, "utf-8"), Listing, ListingModel),
    }
    if folder:
        jobs["real"] = from_folder(folder), Links, None
    for size, job in jobs.items():
        for name, share, rate in shares_of_speed(*job):
            print(f"{share:5.0%}  {name:32}{size:8}{rate:6.0f} MB/s")


if __name__ == "__main__":
    main()
