"""The three decisions of the table finder that weigh evidence. kernels/pdf_structure computes their features."""

from fastwrap._pdf import Cell, Line, Paragraph, Table
from fastwrap.base.scorer import EITHER_WAY, LARGE, MEDIUM, SMALL, Features, Scorer

# The log odds that a paragraph of several lines is prose, and not a cell of a table.
is_prose = Scorer(
    "is_prose",
    {
        "bias": MEDIUM,
        "lines": SMALL,
        "width": MEDIUM,
        "fills_text_width": MEDIUM,
        "is_interrupted": -MEDIUM,
        "aligned_gaps": -LARGE,
        "is_justified": MEDIUM,
        "is_ragged_at_left": -MEDIUM,
        "has_marker": SMALL,
        "is_shaded": -SMALL,
        "has_ruling_near": -MEDIUM,
        "short_cells_beside": -2 * MEDIUM,
        "neighbours_beside": -MEDIUM,
        "runs_on_from_beside": MEDIUM,
        "runs_on_to_beside": MEDIUM,
    },
)

# The log odds that a line of a table continues the row above it, and starts no new one.
row_continues = Scorer(
    "row_continues",
    {
        "bias": -MEDIUM,
        "rows_are_ruled": LARGE,
        "has_one_ruling": -MEDIUM,
        "follows_text_above": MEDIUM,
        "comes_amid_row": MEDIUM,
        "overlaps_line_before": LARGE,
        "overlaps_only_line_after": -MEDIUM,
        "is_closer_than_rows": 2 * MEDIUM,
        "gap": -MEDIUM,
        "figure_under_figure": -LARGE,
        "first_column_is_empty": 2 * MEDIUM,
        "fills_row": -MEDIUM,
        "nothing_above": EITHER_WAY,
        "starts_in_lower_case": 2 * MEDIUM,
        "text_above_is_unfinished": 2 * MEDIUM,
        "word_would_have_fitted": -MEDIUM,
        "weight_changes": -MEDIUM,
        "shade_changes": -LARGE,
        "label_alone_after_figures": EITHER_WAY,
        "figures_after_label_alone": SMALL,
        "finishes_label": MEDIUM,
        "label_ends_in_colon": -MEDIUM,
        "is_outdented": -MEDIUM,
    },
)

# The log odds that some lines with columns are a table, and not a chart, a list or prose.
is_table = Scorer(
    "is_table",
    {
        "bias": EITHER_WAY,
        "has_lattice": 2 * MEDIUM,
        "has_borders": MEDIUM,
        "has_header": SMALL,
        "full_rows": MEDIUM,
        "has_two_columns": -MEDIUM,
        "empty_share": -LARGE,
        "misaligned_share": -2 * MEDIUM,
        "figure_share": MEDIUM,
        "long_share": -MEDIUM,
        "lower_case_share": -MEDIUM,
        "marker_share": -MEDIUM,
        "pictures": -SMALL,
    },
)


class Judge:
    """Answers the kernels' questions. Training replaces it by a judge that also notes what each question was about."""

    def is_prose(self, features: Features, _paragraph: Paragraph, /) -> bool:
        return is_prose(**features).total > 0

    def continues_row(self, features: Features, _row: list[Cell], _line: Line, /) -> bool:
        return row_continues(**features).total > 0

    def is_table(self, features: Features, _table: Table, /) -> bool:
        return is_table(**features).total > 0
