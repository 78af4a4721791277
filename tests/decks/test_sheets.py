"""CSV, TSV, XLSX, and the dates in them."""

import csv
import datetime
import io
import zipfile
from xml.sax.saxutils import quoteattr

import pytest

from cardgate.config import Config, Project
from cardgate.decks import load
from cardgate.model.cards import BadPost, Post

COPY = ["no", "007", "1.10", "+55 11 5555-0100", "List<String>", "Q&A", "Two\nlines", 'São; "Paulo", it’s €5']


@pytest.fixture
def read(tmp_path):
    def read(content, name="week.csv", **config):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load([tmp_path / name], Project(tmp_path, Config(**config)))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_copy_is_as_typed_however_the_sheet_is_saved(read, encoding, delimiter):
    text = io.StringIO()
    rows = [["Plan, week 1"], ["Date", "today"], [], [" Post ", "Main Title", "ALT"], ["", "", ""]]
    csv.writer(text, delimiter=delimiter).writerows(rows + [["a", copy, ""] for copy in COPY])
    [post] = read(text.getvalue().encode(encoding))
    assert [slide.fields for slide in post.slides] == [{"main_title": copy} for copy in COPY]
    assert [slide.row for slide in post.slides] == list(range(6, 14))


def test_post_cells_are_filled_once(read):
    sheet = (
        "sep=;\npost;template;size;title;frame.badge;frame.footer;frame.state\na;t;1080 x 1350, og 540x540@2x;1;NEW\n"
        ";;;2\nA;t;;;END\nb;;;4"
    )
    a, b = read(sheet, frame={"footer": "555"})
    assert (a.template, a.sizes, b.template) == ("t", ("1080 x 1350", "og", "540x540@2x"), "")
    assert [(slide.row, slide.fields["title"]) for slide in a.slides] == [(2, "1"), (3, "2"), (4, "")]
    assert [slide.frame["badge"] for slide in a.slides] == ["NEW", "NEW", "END"]
    assert b.slides[0].frame == {"badge": "", "footer": "555", "state": ""}


def test_without_a_post_column_the_sheet_is_one_post(read):
    [post] = read("heading,body\nOne,Date\nTwo,Size")
    assert (post.id, [slide.fields["body"] for slide in post.slides]) == ("week", ["Date", "Size"])
    [bad] = read("date,title\n2027-01-04,One\n2027-01-05,Two")
    assert "add a `post` column" in bad.message


def test_dotted_columns_are_lists_and_mappings(read):
    [post] = read("title,items.10,items.2,items.3,by.name,No.\nT,c,b,,Ada,1\nT,,,,,")
    assert post.slides[0].fields == {"title": "T", "items": ["b", "c"], "by": {"name": "Ada"}, "no.": "1"}
    assert post.slides[1].fields["items"] == ""


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("a,2027-01-05,x,", 'row 3, column date: "2027-01-05" differs from "2027-01-04" in row 2'),
        ("a,,Hello,, world", "row 3, column E: the row has more cells"),
        ("a,,5.51199E+12,", "row 3, column title: 5.51199E+12 is a long number"),
        ("a,,x,y", "row 3, column title: title.1 is filled too"),
    ],
)
def test_a_bad_row_fails_its_post_alone(read, row, words):
    bad, good = read(f"post,date,title,title.1\na,2027-01-04,x,\n{row}\nb,,x,")
    # With two dates, either may be due.
    due = None if "2027-01-05" in row else datetime.date(2027, 1, 4)
    assert (type(bad), bad.date, type(good)) == (BadPost, due, Post)
    assert f"week.csv {words}" in bad.message


def test_an_id_that_comes_back_is_a_duplicate(read):
    first, good, second = read("post,title\na,1\nb,2\na,3")
    assert (first.id, type(good), second.id) == ("a", Post, "a (2)")
    assert second.message.startswith("week.csv row 4, column post")


@pytest.mark.parametrize(
    ("sheet", "words"),
    [('post,title\na,"open\nb,x', "row 2: a cell starts with a quotation"), ("post,Title,title\na,1,2", "B and C")],
)
def test_a_sheet_that_cannot_be_trusted(read, sheet, words):
    [bad] = read(sheet)
    assert words in bad.message


@pytest.mark.parametrize(
    "typed",
    [
        *("2027-03-25", "2027/3/25", "20270325", "25/03/2027", "3/25/27", "25.03.2027", "25-Mar-27", "46471"),
        *("Thursday, March 25th, 2027", "25 de março de 2027", "25. März 2027", "2027年3月25日", "2027 Mar 25"),
        *("2027-03-25T09:30:00.000+01:00", "3/25/2027 9:30 PM", "2027-03-25 00:00:00"),
    ],
)
def test_date_spellings(read, typed):
    assert read(f'post,date\na,"{typed}"')[0].date == datetime.date(2027, 3, 25)


@pytest.mark.parametrize("typed", ["soon", "March 25", "March 2027", "2027", "2027-02-30", "25/3", "4-8 Jan 2027"])
def test_what_is_not_a_date(read, typed):
    assert "row 2, column date" in read(f"post,date\na,{typed}")[0].message


@pytest.mark.parametrize(
    ("other", "order", "month"),
    [
        ("", "", None),
        ("2027-01-25", "", None),
        ("05/05/2027", "", None),
        ("25/01/2027", "", 4),
        ("01/25/2027", "", 3),
        ("", "dmy", 4),
        ("", "mdy", 3),
        ("01/25/2027", "dmy", None),
    ],
)
def test_day_and_month_are_never_guessed(read, other, order, month):
    post, _ = read(f"post,date\na,03/04/2027\nb,{other}", date_order=order)
    if month:
        assert post.date.month == month
    else:
        assert "could be 3 April or 4 March" in post.message


def workbook(sheets, code="General", strings="", properties="", strings_part="xl/sharedStrings.xml", slash="/"):
    """An XLSX file from each sheet's XML. Style 1 has the number format `code`."""
    schemas, office = "http://schemas.openxmlformats.org", "application/vnd.openxmlformats-officedocument.spreadsheetml"
    related = f"{schemas}/officeDocument/2006/relationships"
    space = f'xmlns="{schemas}/spreadsheetml/2006/main" xmlns:r="{related}"'
    links = "".join(f'<Relationship Id="{name}" Type="{related}/worksheet" Target="{name}.xml"/>' for name in sheets)
    types = {"xl/workbook.xml": "sheet.main", "xl/sharedStrings.xml": "sharedStrings"}
    overrides = "".join(
        f'<Override PartName="/{part}" ContentType="{office}.{kind}+xml"/>' for part, kind in types.items()
    )
    tabs = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="{name}"/>' for n, name in enumerate(sheets, 1))
    formats = f'<numFmts><numFmt numFmtId="164" formatCode={quoteattr(code)}/></numFmts>'
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types">{overrides}</Types>',
        "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships">{links}</Relationships>',
        "xl/workbook.xml": f"<workbook {space}><workbookPr {properties}/><sheets>{tabs}</sheets></workbook>",
        "xl/styles.xml": f'<styleSheet {space}>{formats}<cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>',
        strings_part: f"<sst {space}>{strings}</sst>",
    } | {f"xl/{name}.xml": f"<worksheet {space}>{xml}</worksheet>" for name, xml in sheets.items()}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in parts.items():
            archive.writestr(name.replace("/", slash), xml)
    return data.getvalue()


def row(*cells):
    xml = (cell if cell.startswith("<") else f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in cells)
    return f"<row>{''.join(xml)}</row>"


def number(stored):
    return f'<c s="1"><v>{stored}</v></c>'


@pytest.mark.parametrize(
    ("stored", "code", "shown"),
    [
        ("5.511990001234E+12", "General", "5511990001234"),
        ("5511990001234", "0.00E+00", "5511990001234"),
        ("0.30000000000000004", "General", "0.3"),
        ("-7", "@", "-7"),
        ("1.1000000000000001", "0.00", "1.10"),
        ("7", "000", "007"),
        ("0.255", "0%", "26%"),
        ("1234567.5", '"$"#,##0.00', "$1,234,567.50"),
        ("-1200", "#,##0_);[Red](#,##0)", "(1,200)"),
        ("9.9", "#,##0.00\\ [$€-407]", "9.90 €"),
        ("2500000", '0.0,,"M"', "2.5M"),
        ("2125550100", "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(212) 555-0100"),
        ("1.5", "# ?/?", "1 1/2"),
        ("46391", "[$-409]dddd, mmmm d, yyyy;@", "Monday, January 4, 2027"),
        ("46391.770833333336", "dd/mm/yy h:mm AM/PM", "04/01/27 6:30 PM"),
        ("1.5", "[h]:mm", "36:00"),
        ("612345678", "00\\ 00\\ 00\\ 00\\ 00", "06 12 34 56 78"),
        ("0.00144456", "mm:ss.00", "02:04.81"),
        ("46391", "m/d(aaa)", "1/4(月)"),
        ("0.75", "h:mm A/P", "6:00 P"),
        ("46450", "[$-407]dddd, d. mmmm", "Donnerstag, 4. März"),
    ],
)
def test_a_number_prints_as_the_workbook_shows_it(read, stored, code, shown):
    [post] = read(workbook({"A": row("post", "title") + row("a", number(stored))}, code), "week.xlsx")
    assert post.slides[0].fields == {"title": shown}


@pytest.mark.parametrize("code", ["[$-411]ggge", '[$-411]ggge"年"m"月"', "[DBNum1]0", "[$-1070000]d/m/yyyy"])
def test_a_format_that_cannot_be_printed_fails_by_cell(read, code):
    [bad] = read(workbook({"A": row("post", "title") + row("a", number(46391))}, code), "week.xlsx")
    assert "row 2, column title" in bad.message


LEGACY = {
    "cp1250": "Wielka wyprzedaż już w piątek, zapraszamy do sklepu",
    "cp1251": "Большая распродажа начнётся в пятницу",
    "cp1253": "Μεγάλες εκπτώσεις από την Παρασκευή",
    "cp1254": "Büyük indirim cuma günü başlıyor, mağazamıza bekleriz",
    "cp1255": "המבצע הגדול מתחיל ביום שישי",
    "cp1256": "تخفيضات كبيرة تبدأ يوم الجمعة",
    "cp1257": "Didysis išpardavimas prasideda penktadienį, laukiame jūsų",
    "cp874": "ลดราคาครั้งใหญ่เริ่มวันศุกร์นี้",
    "mac-roman": "Grandes soldes d’été dès vendredi à la boutique",
    "cp932": "金曜日から大セールが始まります",
}


@pytest.mark.parametrize("encoding", LEGACY)
def test_the_code_pages_that_spreadsheets_write_are_read(read, encoding):
    [post] = read(f'post,title\r\na,"{LEGACY[encoding]}"\r\n'.encode(encoding))
    assert post.slides[0].fields == {"title": LEGACY[encoding]}


def test_the_encoding_setting_settles_a_short_text_and_spares_unicode(read):
    for encoding in ("iso-8859-2", "utf-8"):
        [post] = read("post,title\na,Śą\n".encode(encoding), encoding="iso-8859-2")
        assert post.slides[0].fields == {"title": "Śą"}


@pytest.mark.parametrize(("stored", "properties"), [(46450, ""), (44988, 'date1904="1"')])
def test_a_date_cell_is_never_ambiguous(read, stored, properties):
    book = workbook({"A": row("post", "date") + row("a", number(stored))}, "dd/mm/yyyy", properties=properties)
    assert read(book, "week.xlsx")[0].date == datetime.date(2027, 3, 4)


def test_merges_rich_text_and_several_sheets(read):
    strings = "<si><r><t>Two_x000D_\n</t></r><r><t>lines</t></r><rPh sb='0' eb='1'><t>guide</t></rPh></si>"
    first = row("post", "title", "body") + row("a", '<c t="s"><v>0</v></c>', "1") + row("<c/>", "<c/>", "2")
    far = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    sheets = {
        "Notes": row("Remember") + row("this"),
        "Jan": first + '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>',
        "Feb": row("post", "title") + row("b", "x") + far,
        "_Old": first,
    }
    a, b, stray = read(workbook(sheets, strings=strings), "week.xlsx")
    assert [slide.fields["title"] for slide in a.slides] == ["Two\nlines"] * 2
    assert (len(b.slides), "row 1048576" in stray.message) == (1, True)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ('<c t="e"><v>#N/A</v></c>', "#N/A"),
        ("<c><f>A1</f><v/></c>", "no saved result"),
        (number("1.23456789012345E+17"), "first 15 digits"),
    ],
)
def test_a_cell_that_lost_its_value_fails_its_post(read, cell, words):
    bad, good = read(workbook({"A": row("post", "title") + row("a", cell) + row("b", "x")}), "week.xlsx")
    assert bad.message.startswith("week.xlsx row 2, column title")
    assert words in bad.message
    assert isinstance(good, Post)


def test_a_workbook_cannot_swell_past_the_limit(read):
    packed = workbook({"A": " " * 50_000_001})
    repeated = workbook({"A": row('<c t="s"><v>0</v></c>') * 2000}, strings=f"<si><t>{'x' * 30_000}</t></si>")
    for book in packed, repeated:
        assert "over 50 MB" in read(book, "week.xlsx")[0].message


@pytest.mark.parametrize(("title", "encoding"), [("今日は晴れです", "cp932"), ("今天我们发布了新的产品", "gbk")])
def test_east_asian_windows_encodings(read, title, encoding):
    assert read(f"post,title\na,{title}\n".encode(encoding))[0].slides[0].fields == {"title": title}


@pytest.mark.parametrize("oddity", [{"strings_part": "xl/SharedStrings.xml"}, {"slash": "\\"}])
def test_part_names_in_another_case_or_with_backslashes(read, oddity):
    rows = row("post", "title") + row("a", '<c t="s"><v>0</v></c>')
    [post] = read(workbook({"A": rows}, strings="<si><t>Hello</t></si>", **oddity), "week.xlsx")
    assert post.slides[0].fields == {"title": "Hello"}
