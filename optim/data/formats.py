"""Tells a file's format by its content, unpacks it, and opens it as a table."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from gdtui.optim.data.dataset import DataOptions
from gdtui.optim.data.delimited import DelimitedFile
from gdtui.optim.data.sparse import SparseFile, is_sparse
from gdtui.optim.data.table import Source
from gdtui.optim.data.text import as_text, limited_lines, open_bytes, read_held, size_of
from gdtui.optim.errors import InputError

_TOP_LINES = 200
_HEAD_BYTES = 512
_QUICK_BYTES = 4 << 20
# Formats that are not read, by how their bytes begin.
_BINARY = {
    "an old Excel (.xls) or password-protected workbook": rb"\xd0\xcf\x11\xe0",
    "a NumPy .npy file": rb"\x93NUMPY",
    "a MATLAB .mat file": rb"MATLAB \d\.\d MAT",
    "a Parquet file": rb"PAR1\x15",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1",
    "an HDF5 file": rb"\x89HDF",
    "an R data file": rb"(RD[AX]\d\n)?X\n\0",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>",
    "an SQLite database": rb"SQLite format 3",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "a PDF document": rb"%PDF-",
    "a bzip2 archive": rb"BZh\d1AY",
    "an xz archive": rb"\xfd7zXZ",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a 7z or RAR archive": rb"7z\xbc\xaf|Rar!\x1a",
    "a tar archive": rb"(?s:.{257})ustar",
    "a gzip archive inside another": rb"\x1f\x8b",
}
# And by their first lines.
_TEXT = {
    "an ARFF file": r"(?im)^\s*@relation\s",
    "a Matrix Market file": r"\A%%MatrixMarket",
    "a JSON file": r"\A\s*(\{\s*\"|\[\s*[\[{])",
    "a web page or an XML file": r"(?i)\A\s*<(!doctype|html|\?xml|table)",
    "a rich text file": r"\A\{\\rtf",
    "a Git LFS pointer, not the data itself": r"\Aversion https://git-lfs",
    "binary data or holds NUL bytes": r"\0",
}


def refusal(kind: str) -> InputError:
    return InputError(f"this is {kind}; gdtui reads tables saved as CSV or other text, .xlsx, LIBSVM or .gz")


@contextmanager
def open_table(path: Path, options: DataOptions, top_only: bool = False) -> Iterator[Source]:
    """Any InputError on the way, or from whoever reads it, comes out with the file's name.

    With `top_only`, a large file that names all its columns at the top may leave out the later rows.
    """
    with open_bytes(path) as raw:
        try:
            yield _source(raw, options, top_only)
        except InputError as error:
            raise type(error)(f"{path.name}: {error}") from None


def _source(raw: BinaryIO, options: DataOptions, top_only: bool) -> Source:
    if _head(raw).startswith(b"\x1f\x8b"):
        raw = _unpacked(raw)
    head = _head(raw)
    if head.startswith(b"PK\x03\x04"):
        from gdtui.optim.data.workbook import read_workbook

        sheet = read_workbook(raw, refusal)
        top = list(islice(limited_lines(sheet.text), _TOP_LINES))
        return DelimitedFile(sheet.text, sheet.size, top, options, sheet.notes, separator=",")
    for kind, pattern in _BINARY.items():
        if re.match(pattern, head):
            raise refusal(kind)

    size, text = size_of(raw), as_text(raw, options.encoding)
    top = list(islice(limited_lines(text), _TOP_LINES))
    for kind, signature in _TEXT.items():
        if re.search(signature, "".join(line[:1000] for line in top)):
            raise refusal(kind)
    if is_sparse(top):
        return SparseFile(text)
    is_assumed = not options.encoding and "1252" in text.encoding
    lines = io.StringIO("".join(top)) if top_only and size > _QUICK_BYTES else text
    return DelimitedFile(lines, size, top, options, [], is_encoding_assumed=is_assumed)


def _head(raw: BinaryIO) -> bytes:
    head = raw.read(_HEAD_BYTES)
    raw.seek(0)
    return head


def _unpacked(raw: BinaryIO) -> BinaryIO:
    import gzip

    try:
        with gzip.GzipFile(fileobj=raw) as packed:
            return io.BytesIO(read_held(packed, "it unpacks to"))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("this gzip file is damaged or cut short; fetch it again") from None
