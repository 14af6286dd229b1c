"""What numbers, dates, currencies and countries look like, as word lists and tables for the kernels."""
