"""Users' spreadsheets and solver exports, in and out."""

from coolfront.tables.headers import Column
from coolfront.tables.reader import read_table
from coolfront.tables.render import render_csv, render_like
from coolfront.tables.status import Ending
from coolfront.tables.table import Row, Table

__all__ = ["Column", "Ending", "Row", "Table", "read_table", "render_csv", "render_like"]
