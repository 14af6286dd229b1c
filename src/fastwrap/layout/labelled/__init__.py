"""What a document says outright: columns under the model's labels, and single values beside them.

`labels` finds the labels among a page's pieces, and `headers` those that stand side by side. Under one, `bodies`
finds the table's lines, `columns` and `rows` its cells, and `tables` makes records of them. `singles` reads the rest.
"""
