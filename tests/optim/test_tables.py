"""Files as people save them give the clean file's result, or a message that names the cause."""

import csv
import gzip
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gdtui.optim import InputError, load, logistic, minimize
from gdtui.optim.data import text, workbook
from gdtui.optim.progress import cancelled_by
from tests.support.command import REFERENCE, SETS, refusal

SAMPLES = {
    "challenger": (SETS / "challenger.csv", "failure"),
    "penguins": (REFERENCE / "penguins.csv", "sex"),
}


def text_of(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def filled(rows):
    return [[cell or "NA" for cell in row] for row in rows]


VARIANTS = {
    "semicolons and decimal commas": lambda rows: text_of(commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: text_of(commas(rows)),
    "tabs": lambda rows: text_of(rows, delimiter="\t"),
    "aligned spaces": lambda rows: "".join(
        "".join(f"{cell:>20}" for cell in row) + "\n" for row in filled(rows)
    ),
    "spaces and decimal commas": lambda rows: text_of(commas(filled(rows)), delimiter=" "),
    "spaces after commas": lambda rows: text_of(rows).replace(",", " , "),
    "CRLF": lambda rows: text_of(rows, lineterminator="\r\n"),
    "CR": lambda rows: text_of(rows, lineterminator="\r"),
    "all quoted": lambda rows: text_of(rows, quoting=csv.QUOTE_ALL),
    "UTF-8 with a mark": lambda rows: text_of(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: text_of(rows, delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": lambda rows: text_of(rows).encode("utf-16-le"),
    "Windows-1252": lambda rows: ("Messwerte für 1986\n" + text_of(rows)).encode("cp1252"),
    "title": lambda rows: "Results, as of May\n\n" + text_of(rows),
    "padded title": lambda rows: text_of(
        [["Results"] + [""] * (len(rows[0]) - 1), [""] * len(rows[0]), *rows]
    ),
    "sep line": lambda rows: "sep=;\n" + text_of(rows, delimiter=";"),
    "comments": lambda rows: "# made by a script\n# on Monday\n" + text_of(rows) + "# the end\n",
    "empty rows": lambda rows: text_of([*rows[:4], [], [""] * len(rows[0]), *rows[4:], [], []]),
    "trailing separators": lambda rows: text_of([[*row, "", ""] for row in rows]),
    "pandas index": lambda rows: text_of([[i - 1 if i else "", *row] for i, row in enumerate(rows)]),
    "R row names": lambda rows: text_of(
        [rows[0], *([i, *row] for i, row in enumerate(filled(rows[1:]), 1))], delimiter=" "
    ),
    "names": lambda rows: text_of([[f"id {i}x" if i else "who", *row] for i, row in enumerate(rows)]),
    "mixed case": lambda rows: text_of(
        [[f" {cell.upper()} " if i % 3 == 1 else cell for cell in row] for i, row in enumerate(rows)]
    ),
    "units": lambda rows: text_of(
        [[f"{cell} mm" if cell[:1].isdigit() else cell for cell in row] for row in rows]
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, **options)

    return read


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file_does(read, sample, variant):
    path, label = SAMPLES[sample]
    clean = load(path, label=label).model.data
    data = read(VARIANTS[variant](list(csv.reader(path.read_text().splitlines()))), label=label).model.data
    assert np.array_equal(data.X, clean.X)
    assert np.array_equal(data.y, clean.y)
    assert [name.casefold() for name in data.features] == [name.casefold() for name in clean.features]


@pytest.mark.parametrize(
    "labels", [("no", "yes"), ("0", "1"), ("-1", "+1"), ("9", "10.0"), ("False", "TRUE"), ("b", "C")]
)
@pytest.mark.parametrize("header", ["x,y\n", ""])
def test_the_later_label_is_positive_and_no_row_is_taken_for_a_header(read, labels, header):
    low, high = labels
    data = read(f"{header}5,{high}\n2,{low}\n3,{high}\n7,{low}\n").model.data
    assert (data.X[:, 0].tolist(), data.y.tolist(), data.classes) == ([5, 2, 3, 7], [1, -1, 1, -1], labels)


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,won"])
def test_a_header_may_hold_numbers(read, header):
    assert read(f"{header}\n5,1,1\n2,2,0\n3,4,1\n7,1,0\n").model.data.features == header.split(",")[:2]


@pytest.mark.parametrize("name", ["Wärme", "Σ·η²", "温度", "Größe in €"])
def test_utf8_names_are_kept(read, name):
    assert read(f"{name},y\n1,a\n2,b\n").model.data.features == [name]


@pytest.mark.parametrize(
    ("cells", "separator", "options", "wanted"),
    [
        (["1.234,5", "2.000", "3"], ";", {}, [1234.5, 2000, 3]),
        (['"1,234.5"', '"2,000"', "3"], ",", {}, [1234.5, 2000, 3]),
        (["1,234", "2,500", "3"], ";", {}, [1.234, 2.5, 3]),
        (["1,234", "2,500", "3"], "\t", {"decimal": "point"}, [1234, 2500, 3]),
        (["1 234,5", "−2", "1,5E+02"], ";", {}, [1234.5, -2, 150]),
        (["($4.00)", "$17", "(805)"], ",", {}, [-4, 17, -805]),
        (["$5.50", "12", "６６"], ",", {}, [5.5, 12, 66]),
        (["5%", "12 %", "0"], ",", {}, [0.05, 0.12, 0]),
    ],
)
def test_numbers_are_read_by_the_files_own_convention(read, cells, separator, options, wanted):
    rows = zip(["x", *cells], "yaba", strict=True)
    assert read("\n".join(map(separator.join, rows)), **options).model.data.X[:, 0].tolist() == wanted


def test_all_that_is_left_out_or_recoded_is_stated(read):
    problem = read("My title\n,who,site,x,y\n0,ann,a,1,no\n1,bo,B,NA,yes\n2,cy,b,3,yes\n3,di,a,4,no\n")
    assert problem.model.data.features == ["site=B", "x"]
    assert problem.notes == [
        "left out 1 line above the table",
        "left out the unnamed index column",
        "left out who: its text is different in every row",
        "B, b in site are one value; --as-text keeps them apart",
        "left out 1 row with an empty, NA or error cell in x (line 4)",
        "y: +1 is yes, -1 is no",
        "site is text, and became 1 indicator against a",
    ]


@pytest.mark.parametrize(
    ("content", "options", "rows", "features"),
    [
        ("1,2,A\n2,3,B\n3,1,B\n4,2,C\n5,5,C", {"positive": "B"}, 5, ["column1", "column2"]),
        ("1,3,0\n2,1,0,\n3,4,1,\n4,5,0,", {}, 4, ["column1", "column2"]),
        ("1.5,3\n2.5,1,0\n3.5,4,1\n4.5,5,0", {}, 3, ["column1", "column2"]),
        ("0,1\n1,0\n2,1\n3,0", {"header": True}, 3, ["0"]),
        ("0,1\n1,0\n2,1\n3,0", {"header": False}, 4, ["column1"]),
        ("x,y\n1,y\n2,n\n3,y", {}, 3, ["x"]),
        ("x,y\nNA,no\n2,yes\n3,no", {}, 2, ["x"]),
        ("colour,liked\nred,yes\nblue,no\nred,no", {}, 3, ["colour=red"]),
        ("| x | y |\n|---|:---:|\n| 1 | a |\n| 2 | b |", {}, 2, ["x"]),
        ("Launches,1986\nx,y\n1,a\n2,b\n3,a", {}, 3, ["x"]),
    ],
)
def test_small_and_ragged_files_lose_no_row_to_the_header(read, content, options, rows, features):
    problem = read(content, **options)
    assert (problem.rows, problem.model.data.features) == (rows, features)


def test_the_positive_class_may_be_given_as_a_number(read):
    assert read("x,y\n1,0\n2,1\n", positive=0).model.data.y.tolist() == [1, -1]


def test_a_gap_in_an_unused_column_costs_no_row(read):
    assert read("a,b,y\n1,,no\n2,oops,yes\n3,5,no\n", features=["a"]).rows == 3


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ",")])
def test_gaps_and_decimal_commas_read_the_same_in_every_block(read, separator, mark):
    def cells(i):
        return [
            "NA" if i % 70 == 1 else f"{i}{mark}5",
            "" if i % 50 == 2 else f"1{mark}25",
            f'"a,{i % 2}"',
            "yn"[i % 3 > 0],
        ]

    rows = [["x", "z", "kind", "y"], *map(cells, range(40_000))]
    data = read("\n".join(map(separator.join, rows))).model.data
    kept = [i for i in range(40_000) if i % 70 != 1 and i % 50 != 2]
    assert data.features == ["x", "z", "kind=a,1"]
    assert data.X.tolist() == [[i + 0.5, 1.25, i % 2] for i in kept]


def test_a_long_file_is_read_to_its_end_with_late_surprises(read):
    rows = [f"{i % 97}.5,{'ab'[i % 2]},{i % 3 > 0}" for i in range(60_000)]
    rows[41_000], rows[59_000] = ',"a\nb",True', "1.5,é,True"
    problem = read(("x,kind,y\n" + "\n".join(rows)).encode("cp1252"))
    assert (problem.rows, problem.model.data.features) == (59_999, ["x", "kind=b", "kind=é"])
    rows[50_000] = "1.5.5,a,True"
    with pytest.raises(InputError, match=r"line 50003: '1\.5\.5' in column 'x'"):
        read("x,kind,y\n" + "\n".join(rows))


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("x,y\n1,a\n2,b\n3,c\n", {}, "a, b, c.*--positive"),
        ("x,y\n1,a\n2,b\n", {"positive": "c"}, "choose from a, b"),
        ("hours,y\n1,a\n2,b\n", {"features": ["huors"]}, "did you mean 'hours'"),
        ('x,y\n"1,234",a\n"2,500",b\n', {}, "line 2.*--decimal"),
        ("x;y\n1.234;a\n2.500;b\n", {}, "line 2.*--decimal"),
        ("x,y\n1,a\n2,5,b\n3,a\n4,b\n", {}, "line 3 has 3 cells"),
        ("x,y\n1,a\ninf,b\n3,a\n", {}, "line 3: 'inf'"),
        ("x,y\n1,a\n1e200,b\n3,a\n", {}, "line 3.*limit"),
        ('x,y\n1,a\n2,b\n3,a\n4,"b\n5,a\n6,b\n7,a\n8,b\n', {}, "line 5 opens a quote"),
        ("x,y\n10%,0\n20,0\n30%,1\n", {}, "line 3: '20'.*%"),
        ("income,y\n12,500,0\n25,000,0\n31,200,1\n", {}, "2 names, but the rows have 3 cells"),
        ("hours studied z y\n1 2 0\n2 1 1\n3 3 0\n", {}, "4 names, but the rows have 3 cells"),
        ("0,1\n1,0\n2,1\n3,0\n", {}, "--header"),
        ("x,y\nabout 6,a\n2,b\n3,a\n4,b\n", {}, "line 2: 'about 6'"),
        ("x,y\n", {}, "no rows"),
        ("", {}, "no table"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08\x00\xff\xd8\x81\x00\x00\x00!", {}, "not a text file"),
        (",".join(["1"] * 6000) + "\n" + ",".join(["2"] * 6000), {}, "limit is 5,000"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(read, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


def test_newton_is_refused_before_it_builds_a_huge_matrix():
    with pytest.raises(InputError, match="limit is 2,000 weights"):
        minimize(load("blobs", rows=4, dims=4000), "newton")


PIECES = [
    *',;\t "\n\n\r#',
    "1",
    "0",
    "2.5",
    "1,5",
    "yes",
    "no",
    "NA",
    "x",
    "é",
    "\ufeff",
    "1e999",
    "sep=",
    "\0",
]


@given(
    st.one_of(
        st.binary(max_size=80),
        st.lists(st.sampled_from(PIECES), max_size=50).map(lambda parts: "".join(parts).encode()),
    )
)
def test_any_bytes_give_a_fit_or_one_clear_line(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    with suppress(InputError):
        assert np.isfinite(minimize(path, "gd", steps=2).loss).all()


def test_the_line_limit_holds_for_every_line(folder):
    (folder / "t.csv").write_text("x,y\n" + "1,0\n2,1\n" * 200 + "3" * (2 << 20) + ",1\n")
    with pytest.raises(InputError, match="line 402 is longer"):
        load("t.csv")


def test_columns_that_share_a_name_get_short_names_and_the_long_ones_still_choose_them(folder):
    (folder / "t.csv").write_text("a," * 4000 + "y\n" + "1," * 4000 + "0\n" + "2," * 4000 + "1\n")
    weights = load("t.csv").weights
    assert weights[1:6] == ["a", "a'", "a''", "a'''", "a'4"]
    assert weights[-1] == "a'3999"
    assert load("t.csv", features=["a" + "'" * 5]).weights == ["intercept", "a'5"]


def as_workbook(rows, edit=lambda book: None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    edit(book)
    book.save(out)
    return out.getvalue()


def as_words(rows, mark="."):
    return [
        [f"{cell:g}".replace(".", mark) if isinstance(cell, float) else str(cell) for cell in row]
        for row in rows
    ]


def as_libsvm(rows):
    pairs = [[f"{j}:{value}" for j, value in enumerate(row[:-1], 1) if value] for row in rows[1:]]
    return "".join(" ".join([str(row[-1]), *each]) + "\n" for row, each in zip(rows[1:], pairs, strict=True))


FORMS = {
    "csv": lambda rows: text_of(as_words(rows)),
    "semicolons and points": lambda rows: text_of(as_words(rows), delimiter=";"),
    "tabs and commas": lambda rows: text_of(as_words(rows, ","), delimiter="\t"),
    "quoted commas": lambda rows: text_of(as_words(rows, ",")),
    "single quotes": lambda rows: text_of(
        as_words(rows), delimiter=" ", quotechar="'", quoting=csv.QUOTE_ALL
    ),
    "label first": lambda rows: text_of([[row[-1], *row[:-1]] for row in as_words(rows)]),
    "an id": lambda rows: text_of(
        [[7 * i if i else "PatientID", *row] for i, row in enumerate(as_words(rows))]
    ),
    "short rows": lambda rows: text_of([[*rows[0], "remark"], *as_words(rows[1:])]),
    "gzip": lambda rows: gzip.compress(text_of(as_words(rows)).encode("utf-16")),
    "xlsx": as_workbook,
    "libsvm": as_libsvm,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(4))
def test_every_form_of_a_table_gives_the_same_fit_in_any_order_of_rows(read, form, seed):
    random = np.random.default_rng(seed)
    # Only one cell in each column shows which sign is the decimal mark.
    X = random.integers(0, 9, (500, 2)) * 1.0
    X += (X > 0) * random.choice([0, 0.125, 0.375], X.shape)
    X[0] = 1.25, 2.5
    y = (X @ [1, -1] + 3 * random.logistic(size=500) > 0).astype(int)
    order = random.permutation(500) if seed else np.arange(500)[::-1]
    rows = [["dose given", "age", "ill"], *([*X[i].tolist(), int(y[i])] for i in order)]
    problem = read(FORMS[form](rows), drop=["remark"] if form == "short rows" else [])
    assert np.array_equal(problem.model.data.X, X[order])
    fits = [minimize(each, "newton").coefficients.values() for each in (problem, logistic(X, y))]
    assert list(fits[0]) == pytest.approx(list(fits[1]))


@pytest.mark.parametrize(
    ("content", "options", "features", "note"),
    [
        ("id,x,y\n7,1,0\n3,2,1\n9,3,0", {}, ["x"], "left out id: it is an id"),
        ("id,x,y\n7,1,0\n3,2,1\n9,3,0", {"features": ["id"]}, ["id"], ""),
        ("paid,week,y\n7,1,0\n3,2,1\n9,3,0", {}, ["paid", "week"], ""),
        ("id,kind,x\n7,M,1\n3,B,2\n9,B,3", {}, ["x"], "the label is kind"),
        ("a,Target,x\n0,M,1\n1,B,2\n1,B,3", {}, ["a", "x"], "the label is Target"),
        ("class,x,won\n1,1,0\n2,2,1\n3,2,1", {}, ["class", "x"], "the last column, won, and not class"),
        ("a,b,y\n1,,0\n2,,1\n3,5,0\n4,6,1\n5,,1", {"features": ["b"]}, ["b"], "cell in b (line 2, 3, 6)"),
        ("'a, b','y'\n1,'no'\n2,'yes'", {}, ["a, b"], "+1 is yes"),
        ("вес,y\n1,0\n2,1".encode("cp1251"), {"encoding": "cp1251"}, ["вес"], ""),
        ("вес,y\n1,0\n2,1".encode("cp1251"), {}, ["âåñ"], "--encoding"),
        ("# Made by Octave, today\n# name: D\n# rows: 2\n# columns: 2\n 1 0\n 2 1", {}, ["column1"], ""),
        ("x;y\n2,479;0\n961;1", {}, ["x"], "2,479 is read as a decimal mark"),
        ("x\ty\n2.450\t0\n950\t1", {}, ["x"], "2.450 is read as a decimal mark; --decimal comma"),
        ("x,y\n#REF!,1\n2,0\n3,1\n4,0", {}, ["x"], "error cell in x (line 2)"),
        ("x,y\n#DIV/0!,1\na,0\nb,1\na,0", {}, ["x=b"], "error cell in x (line 2)"),
        ("g,y\nAA,0\nAa,1\naa,1\nb,0", {}, ["g=b"], "AA, Aa, aa in g are one value; --as-text"),
        ("g,y\nAa,0\nAA,1\naa,1\nAA,0", {"as_text": ["g"]}, ["g=Aa", "g=aa"], "against AA"),
        ("r,y\nEU,0\nNA,1\nSA,1\nEU,1", {}, ["r=SA"], "NA in r is a gap; --as-text"),
        ("r,y\nEU,0\nNA,1\n,1\nEU,1", {"as_text": ["r"]}, ["r=NA"], "cell in r (line 4)"),
        ("zip,y\n10,0\n9,1\n09,1\n10,1", {"as_text": ["zip"]}, ["zip=9", "zip=10"], "against 09"),
        ("x,y\n1,a\n2,A\n3,a", {"as_text": ["y"], "positive": "A"}, ["x"], "+1 is A, -1 is a"),
        ("x,y\n1,échec\n2,succès".encode("cp1252"), {}, ["x"], "+1 is échec"),
        ("x,y\n1,男\n2,女".encode("gbk"), {"encoding": "gbk"}, ["x"], "+1 is 男"),
        ("day,y\n2020-01-01,0\n2020-01-01,1\n2020-01-02,1", {}, ["day=2020-01-02"], "--drop"),
    ],
)
def test_columns_are_chosen_as_a_reader_would_and_the_choice_is_stated(
    read, content, options, features, note
):
    problem = read(content, **options)
    assert problem.model.data.features == features
    assert note in "; ".join(problem.notes)


def as_npz():
    np.savez(out := io.BytesIO(), X=np.ones(3))
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("x;y\n1,5;a\n2.5;b\n", {}, "line 3: '2.5' .* another decimal mark than '1,5' on line 2"),
        ("x,sex,smokes,age\n1,m,y,5\n2,f,n,6\n3,f,n,7", {}, r"--label \(sex, smokes\)"),
        ("sex,x,class\nm,1,a\nf,2,b\nf,3,c", {}, "--positive"),
        ("label,x,member\n0,1,1\n1,2,0", {}, "'label' is named as a label.*--label"),
        ("a,b,y\n1,,0\n2,,1\n3,5,0", {}, "2 of the 3 rows.*'b'.*--drop"),
        ("a,y\n1,0\n2,1", {"drop": ["b"]}, "no column 'b'"),
        ("a,b,y\n1,1,0\n2,2,1", {"drop": ["y"], "label": "y"}, "cannot be dropped"),
        ("t,y\n" + "".join(f"1/{i // 3}/2020,{i % 2}\n" for i in range(3, 60)), {}, "dates.*--drop"),
        ("t,y\n" + "A 1,0\n" * 70 + "17,1\n" * 80, {}, "mixes numbers and words.*--drop"),
        ("x,y\n" + "1,0\n2,1\n" * 6 + "18,6\n", {}, "line 14 has '6'"),
        ("x,y\n" + "1,0\n2,1\n" * 6 + "18,6\n", {"positive": 1, "label": "y"}, "line 14 has '6'"),
        ("t,y\n" + "".join(f"{i // 3 * 2 + i % 2}{'KM'[i % 2]},{i % 2}\n" for i in range(60)), {}, "--drop"),
        ("1 1:2 2:1\n-1 1:3 2:1\n1 1:x\n", {}, "line 3: '1:x'.*LIBSVM"),
        ("% a\n@RELATION r\n@attribute a real\n@data\n1,2\n", {}, "ARFF"),
        ('[{"x": 1, "y": 0},\n{"x": 2, "y": 1}]', {}, "JSON"),
        (as_npz(), {}, ".npz"),
        (gzip.compress(b"x,y\n1,0\n2,1\n")[:-9], {}, "cut short"),
        (b"\x81\x8d,y\n1,0\n2,1\n", {}, "--encoding"),
        ("x,y\n1,男\n2,女".encode("gbk"), {}, "--encoding"),
        ("x,y\n1,да\n2,нет".encode("cp1251"), {}, "--encoding"),
        ("r,y\nNA,0\nNA,1\nNA,1\nNA,1\nNA,0\nEU,0\nEU,1", {}, "5 of the 7 rows.*--as-text"),
        ("x,g\n1,Aa\n2,aa", {}, "one class.*Aa, aa in g are one value; --as-text"),
        ("x,q\n1,3\n2,4\n3,5", {"positive": "4,5"}, "no value '4,5'.*one of its 3 values"),
        ("on,price,zone\n0,5,a\n1,6,b\n1,8,c", {"loss": "squared"}, r"--label \(on, price\)"),
        ("x,y\n1,0\n2,1", {"label": __file__}, "is a file.*one file"),
        ("x,y\n1,0\n2,1", {"encoding": "klingon"}, "no encoding 'klingon'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_unclear_or_foreign_is_refused_with_the_way_out(read, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


def test_limits_hold_for_what_a_packed_file_unpacks_to(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_HELD", 10_000)
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 10_000)
    rows = [["x", "y"], *([i, i % 2] for i in range(3000))]
    for content in (gzip.compress(text_of(rows).encode()), as_workbook(rows)):
        with pytest.raises(InputError, match="unpacks to more than the limit"):
            read(content)


def test_na_and_an_empty_cell_stay_apart_in_every_block_of_a_column_that_is_text_as_written(read):
    regions = ["NA", "EU", "", "na"]
    rows = [f"{regions[i % 4]},{'NA' if i % 50 == 1 else i},{i % 3 > 0}" for i in range(60_000)]
    data = read("\n".join(["region,x,y", *rows]), as_text=["region"]).model.data
    kept = [i for i in range(60_000) if i % 4 != 2 and i % 50 != 1]
    assert data.features == ["region=NA", "region=na", "x"]
    assert data.X.tolist() == [[i % 4 == 0, i % 4 == 3, i] for i in kept]


def test_a_file_to_test_on_takes_a_column_as_written_too(folder):
    (folder / "fit.csv").write_text("g,y\nAA,0\nAa,1\nNA,1\nAA,1")
    (folder / "test.csv").write_text("g,y\nNA,0\nAa,1\nAA,1")
    held = load("fit.csv", as_text=["g"], test="test.csv").model.data.held_out
    assert held.X.tolist() == [[0, 1], [1, 0], [0, 0]]


def test_libsvm_files_that_count_from_different_numbers_are_not_matched(folder):
    (folder / "zero.txt").write_text("1 0:1 1:2\n-1 0:2 1:1\n")
    (folder / "one.txt").write_text("1 1:1 2:2\n-1 1:2 2:1\n")
    (folder / "few.txt").write_text("1 1:1\n-1 1:2\n")
    assert "zero.txt: its indices count from 0" in refusal("run one.txt --test zero.txt")
    assert "one.txt: its indices count from 1" in refusal("run zero.txt --test one.txt")
    assert any("no index 0" in note for note in load("zero.txt", test="few.txt").notes)


def test_features_and_labels_in_two_files_are_told_to_go_in_one():
    assert "go in one file" in refusal("run X.csv y.csv")


def test_a_merged_cell_fills_its_rows_and_a_merged_title_is_no_header(read):
    def merge(book):
        book.active.merge_cells("A1:C1")
        book.active.merge_cells("A3:A5")

    rows = [["Results"], ["site", "x", "y"], ["a", 1, 0], [None, 2, 1], [None, 3, 0], ["b", 4, 1]]
    data = read(as_workbook(rows, merge)).model.data
    assert (data.features, data.X.tolist()) == (["site=b", "x"], [[0, 1], [0, 2], [0, 3], [1, 4]])


def test_only_sheets_with_a_table_are_offered(read):
    def add_sheets(book):
        book.create_sheet("blank", 0)
        book.create_sheet("also blank")
        for title in ("more", "hidden"):
            sheet = book.create_sheet(title)
            sheet.append(["a", "b"])
            sheet.append([1, 2])
        sheet.sheet_state = "hidden"

    notes = read(as_workbook([["x", "y"], [1, 0], [2, 1]], add_sheets)).notes
    assert notes[0] == "the sheet 'Sheet' is used; to use 'more', move it to the front"


def test_a_value_in_a_far_corner_is_refused_before_it_takes_the_memory(read):
    content = as_workbook([["x", "y"], [1, 0], [2, 1]], lambda book: book.active.cell(1_000_000, 16_000, 1))
    with pytest.raises(InputError, match=r"'Sheet' .* column WQJ and row 1,000,000.*limit"):
        read(content)
    rows = [["x", "y"], [1, 0], [2, 1]]
    assert read(as_workbook(rows, lambda book: book.create_sheet().cell(1_000_000, 16_000, 1))).rows == 2


def test_reading_a_workbook_can_be_cancelled(read):
    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), cancelled_by(cancel):
        read(as_workbook([["x", "y"], [1, 0], [2, 1]]))


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_workbook_gives_a_fit_or_one_clear_line(read, seed):
    random, content = np.random.default_rng(seed), bytearray(as_workbook([["x", "y"], [1, 0], [2, 1]]))
    for place in random.integers(4, len(content), 3):
        content[place] = random.integers(256)
    with suppress(InputError):
        assert read(bytes(content)).rows == 2
