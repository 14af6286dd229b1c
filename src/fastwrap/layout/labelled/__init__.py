"""Reads the values that a document labels: the columns under the model's labels, and single values beside them.

`labels` finds the labels on a page, and `headers` finds the labels that stand side by side. Under a header, `bodies`
finds the table's lines, `columns` and `rows` divide them into cells, and `tables` makes records of the cells. `singles`
reads the values that have a label to themselves.
"""
