from seeds import TESTS, Damaged, seed

NUMBERS = "9223372036854775807 -9223372036854775808 99999999 1e308 4.9e-324 -0.0 .5 0.005 1234567890123456 NaN".split()
TIMES = "2026-03-29T02:30:00 2024-02-29 9999-12-31T23:59:59.999999Z 0000-01-01 +05:30 .123 1700000000000 5s".split()
WORDS = [*NUMBERS, *TIMES, '""', '","', "\r\n", "\ufeff", "sep=;\n", "NA", "null", "TRUE", "é", "\U0001f600", "\\xff"]

EVERY = """id,flag,ratio,price,text,blob,at,span,extra,tags,place,note
1,true,2.5,4.50,"Tea, ""green""
leaves",\\xff,2026-01-01T00:00:10.5+01:00,5s,"{""a"":[1,null]}","[""x""]","{""n"":1}",é
-20,f,1e-3,NA,plain,,1700000000000,1500,,,,""
"""
MEASURES = "id,ratio,price,at\n" + "".join(f"{7**n},{n / 8},-{n}.25,2026-01-{n:02}T10:00:00Z\n" for n in range(1, 13))


def seeds():
    yield seed([0, 9], EVERY)
    yield seed([0, 30], "\ufeffA title\r\n\r\n" + EVERY.replace("\n", "\r\n"))
    yield seed([0, 3], "ID\tText\n1\ta\n")
    yield seed([1, 70], MEASURES)
    yield seed([1, 70], MEASURES.replace("T10:00:00Z", " 10:00:00.123"))
    yield seed([1, 20], "sep=;\n" + MEASURES.replace(",", ";").replace(".", ","))
    yield seed([1, 20], MEASURES.replace(",", ", "))
    yield seed([2, 5], 'note|text\r"a\rb"|c\rd|"e"\r')
    yield seed([3, 5], "1,a,2026-01-01\n,b,\n")
    yield seed([4, 5], "id;text;price;ratio\n1;a;2,50;0,5\n")
    yield seed([5, 5], "at,id\n03/04/2026 10:30,1\n3/4/2026 1:05,2\n")
    yield seed([6, 5], "id,at\n1,2026-03-29 02:30\n2,2026-10-25T02:30:00\n")
    yield seed([7, 5], "value\n1\n2.5\n")
    yield seed([8, 2], "a\r\n\nb\rc")
    yield seed([9, 5], '49,"a\tb""\tc",2026-01-02\n')
    yield Damaged(seed([8, 0], "\na\n".encode("utf-16-le")))
    for name in "broken.csv", "latin1.csv":
        yield Damaged(seed([0, 9], (TESTS / "language/formats/inputs" / name).read_bytes()))
