"""A fitted model as C, as an FMU and as a workbook.

A surrogate's own `predict` is its one description. It is called with a `Symbol` in place of an
array of designs, which records the arithmetic, and each format is written from that record.
"""
