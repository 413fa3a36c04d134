"""Documents as people have them: with titles, totals, filters, tracked changes and groups."""

import docx
import openpyxl
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.worksheet.table import Table
from pptx.util import Cm

_RECORDS = [
    ["Item", "Kind", "Price"],
    ["Pear", "fruit", 3],
    ["Leek", "leaf", 2],
    ["Fig", "fruit", 1],
    ["Nut", "nut", 4],
]


def write_workbook(path):
    book = openpyxl.Workbook()
    book.remove(book.active)
    sheets = {
        "Report": [["Sales"], [], *_RECORDS, ["All", None, "=SUM(C4:C7)"], [], ["Prices are net"]],
        "Filtered": _RECORDS,
        "Named": [[*row, None, number] for number, row in enumerate(_RECORDS)],
        "Beside": [[*row, None, number] for number, row in enumerate(_RECORDS)],
        "Gap": [*_RECORDS[:3], [], *_RECORDS[3:]],
        "Groups": [*_RECORDS[:3], ["Subtotal", None, "=SUM(C2:C3)"], *_RECORDS[3:]],
        "Merged": _RECORDS,
        "Balance": [["Price", "Sum"], [3, "=A2"], [1, "=B2+A3"], [2, "=B3+A4"]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Report"].merge_cells("A1:C1")
    book["Merged"].merge_cells("B2:B3")
    book["Named"].add_table(Table(displayName="Prices", ref="A1:C5"))
    book["Filtered"].auto_filter.ref = "A1:C5"
    book["Filtered"].auto_filter.add_filter_column(1, ["fruit", "nut"])
    book["Filtered"].row_dimensions[3].hidden = True
    book.save(path)


def write_contract(path, picture):
    document = docx.Document()
    fee = document.add_paragraph("Pay ")
    old = f'<w:del {nsdecls("w")} w:id="1" w:author="A"><w:r><w:delText>100</w:delText></w:r></w:del>'
    fee._p.append(parse_xml(old))
    fee.add_run("200, not 100.")
    for item in ("One", "Two"):
        document.add_paragraph(item, "List Number")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Both"
    table.cell(1, 1).add_table(1, 1)
    document.add_paragraph("End")
    header = document.sections[0].header.paragraphs[0]
    header.add_run("Draft")
    header.add_run().add_picture(str(picture))
    document.settings.element.append(parse_xml(f"<w:trackRevisions {nsdecls('w')}/>"))
    document.save(path)


def write_deck(path, picture):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    group = shapes.add_group_shape()
    for at, name in enumerate(("Ann", "Bob")):
        group.shapes.add_shape(1, Cm(2 + 5 * at), Cm(2), Cm(4), Cm(2)).text = name
    shapes.add_shape(1, Cm(5), Cm(8), Cm(6), Cm(2)).rotation = 90
    table = shapes.add_table(2, 2, Cm(12), Cm(8), Cm(8), Cm(2)).table
    table.cell(0, 0).merge(table.cell(0, 1))
    shapes.add_picture(str(picture), Cm(20), Cm(2))
    deck.save(path)
