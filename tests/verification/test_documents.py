"""The readers that a model's check is given, against files from independent writers."""

import zipfile

import docx
import openpyxl
import pptx

from pilot.verification.probe.documents import cells, formulas, text_of

ODS = """<d xmlns:t="urn:t" xmlns:o="urn:o" xmlns:x="urn:x"><t:table t:name="Costs">
<t:table-row t:number-rows-repeated="2"><t:table-cell t:number-columns-repeated="16384"/></t:table-row>
<t:table-row><t:table-cell t:number-columns-repeated="26"/><t:table-cell><x:p>a<x:s x:c="2"/>b</x:p></t:table-cell>
<t:table-cell o:value="3.5" t:formula="of:=SUM([.B1:.B2])"><x:p>3,50</x:p></t:table-cell></t:table-row>
<t:table-row t:number-rows-repeated="1048570"><t:table-cell/></t:table-row></t:table></d>"""


def test_a_workbooks_values_and_formulas_are_told_apart(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Čaj", "007", 12.5, "=C1*2"])
    book.create_sheet("Other")["AB3"] = "far"
    book.save(path)
    assert cells(path) == {"A1": "Čaj", "B1": "007", "C1": "12.5"}
    assert (formulas(path), cells(path, "Other")) == ({"D1": "=C1*2"}, {"AB3": "far"})
    assert text_of(path).splitlines()[-2:] == ["Sheet Other", "AB3: far"]


def test_repeated_rows_and_columns_of_an_ods_are_counted(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "book.ods", "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("content.xml", ODS)
    assert (cells(path), formulas(path, "Costs")) == ({"AA3": "a  b", "AB3": "3.5"}, {"AB3": "=SUM(B1:B2)"})


def test_documents_slides_and_marked_text_files_read_as_text(tmp_path):
    letter, slides = docx.Document(), pptx.Presentation()
    letter.add_paragraph("Dear ").add_run("Ada,\tyes").bold = True
    letter.save(tmp_path / "letter.docx")
    slides.slides.add_slide(slides.slide_layouts[5]).shapes.title.text = "Plan"
    slides.save(tmp_path / "talk.pptx")
    (tmp_path / "note.txt").write_text("hello", encoding="utf-8-sig")
    assert [text_of(tmp_path / it) for it in ("letter.docx", "talk.pptx", "note.txt")] == [
        "Dear Ada,\tyes",
        "Plan",
        "hello",
    ]
