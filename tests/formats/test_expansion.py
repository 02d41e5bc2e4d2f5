"""Small files that stand for a great deal, or say that they do."""

import zstandard
from binary import Binary, varint
from parquet_oracles import pa, pq, unless_sanitized
from test_avro import array, container, counted, record

MIB = 1 << 20
JOB = """
type Row = { a: int?, b: bytes?, c: bytes?, text: string?, items: list<int?>?, counts: map<string, int?>? }
source avros: Row = fromFile("in.avro", avro())
source parquets: Row = fromFile("in.parquet", parquet())
sink total = union(avros, parquets) |> aggregate({ n: count() }) |> print(json())
sink bad = union(rejected(avros), rejected(parquets)) |> aggregate({ n: count() }) |> print(json())
"""
TOO_MUCH = "stands for far more values than its size can account for"
INT64, BYTE_ARRAY, REPEATED, SNAPPY, ZSTD = 2, 6, 2, 1, 6


def zeros(mebibytes):
    return zstandard.compress(bytes(MIB)) * mebibytes


def avro_files():
    def packed(schema, count, data, blocks=1):
        return container(schema, [(count, data)] * blocks, "zstandard")

    yield packed(record("R", a="long"), 60 * MIB, zeros(60)), TOO_MUCH
    lists = zstandard.compress((varint(18 * MIB) + bytes(9 * MIB + 1)) * 6)
    yield packed(record("R", items=array("long")), 6, lists, 300), TOO_MUCH
    yield container(record("R", items=array("null")), [(1, varint(2 * MIB) * 999)]), TOO_MUCH
    yield container(record("R", x=array(array("null"))), [(1, varint(1998) + (varint(MIB) + b"\0") * 999)]), TOO_MUCH
    yield packed(record("R", text="string"), 1, zstandard.compress(counted(b"x" * 17 * MIB))), "limit of 16 MiB"
    fields = {f"f{n}": record(f"S{n}") for n in range(4000)}
    yield container(record("R", **fields) | {"namespace": "n" * 100_000}, []), "limit of 4 KiB"


def thrift(value):
    """Its kind and its bytes. A struct is a dict by id, and every list is of structs."""
    if isinstance(value, int):
        return 5, varint(2 * value)
    if isinstance(value, str):
        return 8, varint(len(value)) + value.encode()
    if isinstance(value, list):
        return 9, b"\xfc" + varint(len(value)) + b"".join(thrift(item)[1] for item in value)
    fields = ((number, *thrift(field)) for number, field in value.items())
    return 12, b"".join(bytes([kind]) + varint(2 * number) + data for number, kind, data in fields) + b"\0"


def by_hand(names, data, size, codec=ZSTD, occurrence=0, entries=1, kind=INT64):
    """One row, of columns that all have the same one page."""
    page = thrift({1: 0, 2: size, 3: len(data), 5: {1: entries, 2: 0, 3: 3, 4: 3}})[1] + data
    schema = [{4: "schema", 5: len(names)}, *({1: kind, 3: occurrence, 4: name} for name in names)]
    chunk = {3: {1: kind, 4: codec, 5: entries, 6: len(page), 7: len(page), 9: 4}}
    footer = thrift({2: schema, 3: 1, 4: [{1: [chunk] * len(names), 3: 1}]})[1]
    return b"PAR1" + page + footer + len(footer).to_bytes(4, "little") + b"PAR1"


def by_pyarrow(**columns):
    file = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), file, compression="zstd", write_statistics=False, store_schema=False)
    return file.getvalue().to_pybytes()


def parquet_files():
    yield by_hand("a", zeros(1000), 1000 * MIB), TOO_MUCH
    yield by_hand("a", zeros(1), 1025 * MIB), "limit of 1 GiB"
    yield by_hand(["b", "c", "text"], zeros(100), 100 * MIB, kind=BYTE_ARRAY), TOO_MUCH
    yield by_hand("a", varint(200 * MIB) + b"\0x", 200 * MIB, SNAPPY), "a page cannot be decompressed"
    count = 2**31 - 1
    runs = b"\2\0" + varint(2 * (count - 1)) + b"\1", varint(2 * count) + b"\0"
    levels = b"".join(len(each).to_bytes(4, "little") + each for each in runs)
    yield by_hand(["items"], levels, len(levels), 0, REPEATED, count), TOO_MUCH
    yield by_pyarrow(text=["x" * 17 * MIB]), "limit of 16 MiB"
    repeated = pa.DictionaryArray.from_arrays([0] * 9999, ["x" * MIB])
    yield by_pyarrow(a=pa.array([2**63] * 9999, pa.uint64()), text=repeated), TOO_MUCH


def refused_inputs():
    """A name, the files for JOB, and what it must say."""
    sound = {"in.avro": container(record("R"), []), "in.parquet": by_pyarrow(a=[1])}
    for path, files in ("in.avro", avro_files()), ("in.parquet", parquet_files()):
        for number, (contents, says) in enumerate(files):
            yield f"{path} {number}", sound | {path: contents}, says


@unless_sanitized
class Expansion(Binary):
    def test_each_is_refused_by_name(self):
        self.build(JOB)
        for name, files, says in refused_inputs():
            for path, data in files.items():
                self.assertLess(len(data), MIB)
                self.put(path, data)
            with self.subTest(name):
                self.run_job(status=1, says=says)

    def test_many_blocks_that_each_expand_greatly_are_all_read(self):
        self.build(JOB)
        self.put("in.parquet", by_pyarrow(a=[1]))
        self.put(
            "in.avro",
            container(record("R", a="long"), [(MIB // 8, zstandard.compress(bytes(MIB // 8)))] * 40, "zstandard"),
        )
        for threads in "1", "3":
            self.assertIn(f'{{"n":{5 * MIB + 1}}}', self.run_job("-p", threads))

    def test_short_records_of_a_wide_type_keep_their_order_and_lines(self):
        fields = "".join(f", f{n}: string?" for n in range(200))
        self.build(f"""
            source rows: {{ n: int{fields} }} = fromFile("in.json", json())
            sink good = rows |> map(.n) |> print(json())
            sink bad = rejected(rows) |> map(.position) |> toFile("bad", lines())
        """)
        numbers = range(1, 60_000)
        self.put("in.json", "".join(f'{{"n":{n}}}\n' if n % 997 else "{}\n" for n in numbers))
        for threads in "1", "3":
            self.assert_same(self.run_job("-p", threads).split(), [str(n) for n in numbers if n % 997])
            self.assertEqual(
                (self.folder / "bad").read_text().split(), [f"in.json:{n}" for n in numbers if not n % 997]
            )

    def test_a_header_after_many_blank_lines_is_found_while_the_pipe_is_open(self):
        self.build('source rows: { n: int } = fromFile("-", csv())\nsink out = rows |> print(json())\n')
        job = self.start("./job")
        job.stdin.write(b"\n" * MIB + b"n\n1\n")
        job.stdin.flush()
        self.assertEqual(job.stdout.readline(), b'{"n":1}\n')
        self.finish(job)
