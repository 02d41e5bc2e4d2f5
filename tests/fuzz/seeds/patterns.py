from seeds import seed

WORDS = [
    *r"(?i) (?m) (?s) (?U) (?-i: (?P<n> \b \B \A \z \Q \E \d \W \x{10ffff} \x{d800} [^ [:alpha:] \p{Greek}".split(),
    *"*? +? {2,} {0,3} {0} (|) é ẞ \u212a \U0001f600 %- %_ %:z %3f Sep Thursday PM +05:30 UTC 0000 9999 366".split(),
    *(f"%{letter}" for letter in "YyCmdejwuUWVGgHkIlMSBbAapPfszZFTRDrc"),
]

REGEXES = [
    ("(a+?)(a*)|ab", "xaab", ""),
    ("(|a)*b{2,3}$", "aabbb", "bb\n"),
    ("(?m)^.{3}$", "a\n日本語\nc"),
    (r"\Bb\w*\b", "b abc_1é"),
    ("(?i)straẞe [^k]", "STRAßE \u212a", "straße x"),
    (r"[]a-]+[[:upper:]\d][[:^alpha:]]", "x]-aB1"),
    (r"\p{Greek}+\x41\x{e9}\101\t\.\Q(.*\E+", "βγAéA\t.(.**"),
    (r"(?P<key>\w+)=(?<value>\S*)", " a=b "),
    ("literal", "a literal"),
]
TIME_FORMATS = [
    ("%F %T", "2026-10-04 02:15:00", " 2026-4-5 1:45:00"),
    ("%d/%m/%Y %H:%M", "29/02/2024 23:59"),
    ("%Y%m%d", "20260304"),
    ("%c", "Thu Jan  1 00:00:10 2026"),
    ("%A %-d %B %C%y %r", "Monday 5 October 2026 12:00:01 am"),
    ("%FT%T.%3f%:z", "2026-01-01T00:00:10.500+05:30"),
    ("%G-W%V-%u %Z", "2026-W53-7 UTC"),
    ("%Y %U %w", "2026 10 3"),
    ("%Y-%j %k", "2024-366  5"),
    ("%s.%f", "-1700000000.25"),
]


def seeds():
    yield from (seed([0], *parts) for parts in REGEXES)
    yield from (seed([1], *parts) for parts in TIME_FORMATS)
