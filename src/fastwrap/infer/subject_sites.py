"""Gives a page's subject in the form that the study of a site (sites.py) takes, with each value at its place.

A subject is an entity that a whole page is about. A value that only the page's metadata states has no place in the
text, and its span is (0, 0). The site's wrapper then reads it from the metadata too.
"""

from fastwrap._infer import Candidate
from fastwrap.infer.candidates import AttributeReader, SiteEvidence
from fastwrap.infer.document import Document
from fastwrap.infer.locating import places_of
from fastwrap.infer.nesting import Nested, PageInstances
from fastwrap.infer.subjects import SubjectParse, SubjectReader


def _placed(reader: AttributeReader, taken: Candidate, document: Document) -> list[Candidate]:
    """Return a candidate for the value, or for each item of a list, at the first place that shows it."""
    is_list = reader.attribute.is_list
    candidates = []
    for value in taken.value if is_list else [taken.value]:
        if taken.stop and not is_list:
            places = [taken.span]
        else:
            places = [span for span in places_of(reader, value, document) if span[0] >= taken.start]
        if places:
            span, text = places[0], document.text_of(*places[0])
        else:
            span, text = (0, 0), str(value) if is_list else taken.text
        candidates.append(Candidate(*span, taken.log_odds, " ".join(text.split()), value, ()))
    return candidates


def subject_instances(reader: SubjectReader, document: Document, site_evidence: SiteEvidence) -> PageInstances:
    """Return the instance that the page is about, if there is one. The instances of a listing teach no wrapper."""
    parse = SubjectParse(reader, document.page, site_evidence, document)
    nodes = []
    for instance in parse.instances() if parse.is_about_one else ():
        taken = [
            _placed(attribute_reader, value, document) if value else []
            for attribute_reader, value in zip(reader.readers, instance.values, strict=True)
        ]
        nodes.append(Nested(reader.entity, taken, children={}))
    return PageInstances(document, {reader.entity.name: nodes})
