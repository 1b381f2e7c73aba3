"""Writing ARFF that Weka reads."""

import shutil
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from pawlak.formats.declared import ESCAPES


def write_arff(batches: pa.RecordBatchReader, draft: Path, target: Path) -> None:
    """Write ARFF. Its header lists each column's values, so the rows wait in a scratch file."""
    kinds = [_declared_type(kind) for kind in batches.schema.types]
    seen: list[dict[str, None]] = [{} for _ in kinds]
    with tempfile.TemporaryFile(dir=draft.parent) as rows, draft.open("wb") as file:
        for batch in batches:
            columns = [_tokens(column) for column in batch.columns]
            for kind, values, column in zip(kinds, seen, columns, strict=True):
                if not kind:
                    values.update(dict.fromkeys(column.unique().drop_null().to_pylist()))
            lines = pc.binary_join_element_wise(
                *columns, ",", null_handling="replace", null_replacement="?"
            )
            rows.write("".join(f"{line}\n" for line in lines.to_pylist()).encode())
        stem = target.stem.encode(errors="replace").decode()
        relation, *names = _quoted(pa.array([stem, *batches.schema.names])).to_pylist()
        file.write(f"@relation {relation}\n\n".encode())
        for name, kind, values in zip(names, kinds, seen, strict=True):
            declared = kind or (f"{{{','.join(values)}}}" if values else "string")
            file.write(f"@attribute {name} {declared}\n".encode())
        file.write(b"\n@data\n")
        rows.seek(0)
        shutil.copyfileobj(rows, file)


def _declared_type(kind: pa.DataType) -> str | None:
    """The ARFF type for an Arrow type, or None for a nominal attribute."""
    if pa.types.is_integer(kind):
        return "integer"
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "numeric"
    return "date yyyy-MM-dd" if pa.types.is_date(kind) else None


def _tokens(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        texts = pc.if_else(pc.is_nan(column), None, column).cast(pa.string())
        return pc.replace_substring(texts, "inf", "Infinity")
    texts = column.cast(pa.string())
    return pc.if_else(
        pc.is_in(pc.utf8_trim_whitespace(texts), pa.array(["", "?"])), None, _quoted(texts)
    )


def _quoted(texts: pa.Array) -> pa.Array:
    special = pc.match_substring_regex(texts, r"""(?i)[\pC\pZ,'"%{}\\]|^(<null>|\?|)$""")
    if not pc.any(special).as_py():
        return texts
    escaped = pc.replace_substring_regex(texts, r"[\\']", r"\\\0")
    for letter, character in ESCAPES.items():
        escaped = pc.replace_substring(escaped, character, "\\" + letter)
    return pc.if_else(special, pc.binary_join_element_wise("'", escaped, "'", ""), texts)
