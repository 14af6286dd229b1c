"""Trains the built-in models on half of the sites. bench.accuracy scores them on the other half.

The corpus has products/ (Zyte's product extraction benchmark), recipes/ (the test pages of recipe-scrapers), redesigns/
(news pages from the tests of Fundus) and articles/ (WCXB), whose other kinds of page show what a model is not about.
The samples are the corpus's labels, and the values that pages state in their own schema.org items. Only the
weights are fitted: with so few pages, new evidence from the samples does worse on other sites than none.
"""

import argparse
import statistics
import zlib
from collections import defaultdict

import fastwrap
from fastwrap.base.limits import DEFAULT_LIMITS
from fastwrap.engine.ready import ready_files
from fastwrap.infer.built_in import with_built_in
from fastwrap.infer.candidates import ModelReader
from fastwrap.infer.document import Document
from fastwrap.infer.samples import Sample
from fastwrap.infer.self_labelling import self_labelled, without_metadata
from fastwrap.infer.subject_training import with_fitted_weights
from fastwrap.infer.subjects import SubjectReader
from fastwrap.model.trained import trained_text
from testbed.corpus import CORPUS, subject_pages, without_scripts
from testbed.subject_scores import product_scores, recipe_scores

FOLDS = 5
SCORES = {"product": product_scores, "recipe": recipe_scores}


def _labelled_versions(page, parsed):
    """Yield a page with its labels, and again with less to go by, or the model would learn nothing of its text."""
    yield parsed, page.fields
    if page.kind == "recipe":
        yield fastwrap.Page(without_scripts(page.html())), page.fields
    if page.kind == "product":
        is_sku_shown = not page.fields.get("sku") or any(sku in parsed.text for sku in page.fields["sku"])
        shown = {name: values for name, values in page.fields.items() if name != "sku" or is_sku_shown}
        yield without_metadata(parsed, DEFAULT_LIMITS), shown


def samples_for(model, pages):
    """Yield the samples for a model. Each has its site as its unit."""
    [entity] = model.roots
    reader = SubjectReader(model, ModelReader(model, DEFAULT_LIMITS), DEFAULT_LIMITS)
    labelled_anywhere = {name for page in pages if page.kind == entity.name for name in page.fields}
    for page in pages:
        capture = fastwrap.Capture(page.html(), str(page.path))
        parsed = fastwrap.Page(capture)
        is_both = {entity.name, page.kind} == {"recipe", "article"} and (
            entity.name == "article" or b"recipeIngredient" in capture.body
        )
        if page.kind == entity.name:
            versions = list(_labelled_versions(page, parsed))
            for sample in self_labelled([capture], reader, DEFAULT_LIMITS):
                # Only the corpus's labels can say how far metadata is to be trusted.
                labelled = labelled_anywhere if sample.is_circular else page.fields
                unlabelled = {field: texts for field, texts in sample.values.items() if field[1] not in labelled}
                if any(unlabelled.values()):
                    yield sample._replace(unit=page.site, values=unlabelled)
        else:
            versions = [] if is_both else [(parsed, {attribute.name: [] for attribute in entity.attributes})]
        for version, fields in versions:
            values = {(entity.name, name): texts for name, texts in fields.items()}
            yield Sample(values, Document(version), page.site, str(page.path), row={}, page=capture)


def trained(model, samples):
    """Return the trained model. Signs that name a kind of page keep their weights, and take no part in the fit.

    The page model was fitted on these very pages, so it is right here far more often than on other sites.
    """

    def with_signs(model, signs):
        [entity] = model.roots
        return model._replace(roots=(entity._replace(subject=entity.subject._replace(signs=tuple(signs))),))

    signs = model.roots[0].subject.signs
    if not any(sign.kind == "sign" for sign in signs):  # the kind is all that it has to go by
        return with_fitted_weights(model, samples, DEFAULT_LIMITS)[0]
    fitted, _ = with_fitted_weights(
        with_signs(model, (sign for sign in signs if sign.kind != "page")), samples, DEFAULT_LIMITS
    )
    return with_signs(fitted, (*(sign for sign in signs if sign.kind == "page"), *fitted.roots[0].subject.signs))


def fold_of(site):
    return zlib.crc32(site[::-1].encode()) % FOLDS


def cross_validate(model, pages):
    """Print each figure for pages that are scored by a model which has not seen their site, with its spread."""
    [entity] = model.roots
    samples, inferrers = list(samples_for(model, pages)), []
    for fold in range(FOLDS):
        others = [sample for sample in samples if fold_of(sample.unit) != fold]
        inferrers.append(fastwrap.Inferrer(trained(model, others)))

    def scores(chosen):
        return SCORES[entity.name](lambda page, html: inferrers[fold_of(page.site)].extract(html), chosen)

    by_fold = defaultdict(list)
    for fold in range(FOLDS):
        for name, score in scores([page for page in pages if fold_of(page.site) == fold]):
            by_fold[name].append(score)
    for name, score in scores(pages):
        print(
            f"{name:44}{score:.3f}, with a standard deviation of {statistics.stdev(by_fold[name]):.3f} over the folds"
        )


def main():
    parser = argparse.ArgumentParser(prog="python -m training.models", description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument(
        "--cross-validate", choices=("tuning", "all"), help="only score the training, on this half or on all sites"
    )
    arguments = parser.parse_args()
    pages = [page for page in subject_pages(CORPUS) if page.is_for_tuning or arguments.cross_validate == "all"]
    for name, path in ready_files(".toml").items():
        if name not in (arguments.names or [name]):
            continue
        model = with_built_in(fastwrap.load_model(path))
        if not arguments.cross_validate:
            text = trained_text(trained(model, list(samples_for(model, pages))))
            path.with_suffix(".trained.json").write_text(text, "utf-8")
        elif name in SCORES:
            cross_validate(model, pages)


if __name__ == "__main__":
    main()
