"""What `dflow lsp` knows of names: hover, completion, definitions and renaming."""

from editor import CURSOR, Editor, Refused, edited, index_of

CLICKS = """\
type Click = { campaign: string, `unit price`: int?, geo: { city: string }?, ts: timestamp }
/// What people clicked.
source clicks: Click = fromFile("clicks.csv", json()) |> eventTime(.ts)
"""
FIELDS = ["campaign", "`unit price`", "geo", "ts"]


class Hover(Editor):
    def assert_shows(self, text, *parts):
        shown = self.ask("hover", CLICKS + text)["contents"]["value"]
        for part in parts:
            self.assertIn(part, shown)

    def test_each_step_shows_its_rows(self):
        steps = "let a = clicks {}|> keyBy(.campaign) {}|> window(tumbling(1m)) {}|> aggregate({{ n: count() }})"
        self.assert_shows(
            steps.format("‸", "", ""), "Keyed<string, { // Click", "  `unit price`: int?,", "Key: campaign"
        )
        self.assert_shows(steps.format("", "‸", ""), "Gives\n```dflow\nWindowed<", "Window: tumbling(1m)")
        self.assert_shows(steps.format("", "", "‸"), "Stream<{\n  campaign: string,\n  window_start", "n: int,\n}>")
        self.assert_shows("let a = clicks |> keyBy(.ts) |> ‸latest()", "Table<{", "A table")
        self.assert_shows("sink a = clicks |> map({ .ts }) ‸|> print()", "Writes\n```dflow\nStream<{\n  ts: timestamp,")

    def test_so_does_a_function_that_nothing_calls(self):
        self.assert_shows("fn f(rows: Keyed<int, Click>) = rows |> latest() ‸|> map({ .ts })", "Table<{\n  ts:")
        self.assert_shows("fn f<T: { n: int }>(rows: Stream<T>) { return rows |> map(.‸n) }", "n: int")

    def test_names_and_fields_show_their_types(self):
        self.assert_shows("let a = ‸clicks", "source clicks: Stream<", "What people clicked.")
        self.assert_shows("let a = clicks |> map(.geo?.ci‸ty)", "city: string")
        self.assert_shows("let a = clicks |> map(‸c => c.ts)", "c: {\n  campaign")
        self.assert_shows("fn f(x: ‸Click) = 1", "type Click = {")
        self.assert_shows("fn f(x: int) { let ‸y = x / 2 return y }", "y: float")

    def test_built_ins_show_the_overload_that_is_called(self):
        self.assert_shows("let a = clicks |> ‸filter(true)", "fn filter<T>(rows: Stream<T>,", "The rows for which")
        self.assert_shows("let a = [1] |> ‸filter(true)", "list<T>", "list<int>")
        self.assert_shows("let a = clicks |> keyBy(.ts) |> dedupe(‸within: 1s)", "within: duration?")

    def test_unfinished_declarations_have_types_too(self):
        self.assert_shows("let a = clicks ‸|> map({ .ts }) |> filter(.ts > ", "Stream<{\n  ts: timestamp,")
        self.assert_shows("let a = clicks\n  |> filter(.ts >\n  ‸|> keyBy(.ts)\n", "Keyed<timestamp,")
        self.assert_shows("let a = clicks |> map({ .ts }) |>\nlet b = ‸a2\nlet a2 = clicks |> filter(.", "Stream<{")

    def test_elsewhere_there_is_nothing(self):
        for text in "// ‸clicks", 'let a = "‸clicks"', "let a = ‸nothing":
            self.assertIsNone(self.ask("hover", CLICKS + text))


class Completion(Editor):
    def labels(self, text):
        return [item["label"] for item in self.ask("completion", CLICKS + text)]

    def assert_offers(self, text, offered, absent=""):
        with self.subTest(text):
            labels = set(self.labels(text))
            self.assertEqual(set(offered.split()) - labels, set())
            self.assertEqual(set(absent.split()) & labels, set())

    def test_fields_follow_a_dot(self):
        for text in (
            "sink a = clicks |> filter(.‸) |> print()",
            "sink a = clicks |> filter(.ca‸",
            "sink a = clicks\n  |> filter(.‸\n  |> print()\nlet b = 1",
            "let a = clicks |> map(c => { at: c.‸",
            "let a = clicks |> map({ .ts, .‸",
            'let a = clicks |> map("at ${.‸',
            "let a = clicks |> keyBy(.ts) |> aggregate({ n: sum(.‸",
            "let a = clicks |> lookup(on: .‸",
            "fn f(rows: Stream<Click>) = rows |> filter(true) |> map(.‸",
            "fn f(c: Click) {\n  if c.‸\n  return 1\n}",
            "operator o(rows: Keyed<int, Click>) {\n  on rows(c) {\n    let x = c.‸\n    emit c\n",
        ):
            with self.subTest(text):
                self.assertEqual(self.labels(text), FIELDS)
        self.assertEqual(self.labels("let a = clicks |> map(.geo?.‸"), ["city"])
        self.assertEqual(self.labels("let a = clicks |> map({ n: 1 }) |> filter(.‸"), ["n"])
        self.assertEqual(self.labels("fn f<T: { price: int }>(x: T) = x.‸"), ["price"])

    def test_an_item_replaces_the_word_so_far(self):
        for typed in "un‸", "`un‸", "`un‸`":
            text = CLICKS + f'let a = clicks |> filter("😀" == .{typed})'
            edit = self.ask("completion", text)[1]["textEdit"]
            self.assertTrue(edited(text.replace(CURSOR, ""), [edit]).endswith("== .`unit price`)"))

    def test_steps_are_those_that_take_the_subject(self):
        self.assert_offers("sink a = clicks |> ‸", "filter keyBy print", "upper clicks count if _job")
        self.assert_offers("let a = clicks |> ke‸\nfn mine(rows: Stream<Click>) = rows", "keyBy mine")
        self.assert_offers('let a = "x" |> ‸', "upper len", "keyBy sqrt")

    def test_names_are_those_in_scope(self):
        self.put("lib.dflow", "type Money = int\nfn net(x: int) = x\nparam hidden: int")
        self.assert_offers('import "lib.dflow"\nlet a = ‸', "net clicks upper if true", "hidden Money sum let then")
        self.assert_offers("fn f(x: int) {\n  let y = 1\n  ‸\n  let z = 2\n}", "x y f let var return for", "z sink")
        self.assert_offers("let a = clicks |> aggregate({ n: ‸", "count sum")
        self.assert_offers('import "lib.dflow"\nfn f<T>(x: list<‸', "T Click Money int decimal", "clicks _Aggregates")
        self.assert_offers('test "t" {\n  given ‸', "clicks")

    def test_labels_are_those_not_yet_given(self):
        self.assert_offers("let a = clicks |> keyBy(.ts) |> dedupe(ttl: 1s, ‸", "within:", "ttl: rows:")
        self.assert_offers("let a = clicks |> aggregate({ n: count(‸", "where:")
        self.assert_offers("job { parallelism: 1, ‸ }", "checkpoints: state:", "parallelism:")
        self.assert_offers('test "t" { given clicks = [{ campaign: "a", ‸ }] }', "ts: geo:", "campaign:")

    def test_keywords_are_those_that_the_grammar_expects(self):
        self.assert_offers("si‸", "sink source fn let type job test", "clicks return state")
        self.assert_offers("let a = if true ‸", "then", "else sink")
        self.assert_offers("aggregator a() {\n  ‸\n}", "state on result", "given")
        self.assert_offers('test "t" {\n  ‸', "given expect assert", "state")
        self.assertIn("source", [item["label"] for item in self.ask("completion", "‸")])

    def test_nothing_is_offered_in_text_or_for_a_new_name(self):
        for text in "// see .‸", 'let a = "x.‸"', "let ‸", "let a = 1‸", "let a = 1.‸", "fn f(‸":
            self.assertEqual(self.labels(text), [], text)


class Definition(Editor):
    def test_it_goes_to_the_mark(self):
        for text in (
            "let a = ‸b\nlet ↓b = 1",
            "let x = 1\nfn f(↓x: int) = ‸x",
            "fn f(x: int) { let ↓x2 = x  for y in [1] { return ‸x2 } return 0 }",
            "fn f(↓x: int) = x\nlet a = f(‸x: 1)",
            "type ↓T = int\nfn f(x: list<‸T>) = x",
            "type T = int\nfn f<↓T>(x: ‸T) = x",
            "operator o(↓rows: Keyed<int, int>) { on ‸rows(r) { emit r } }",
            "aggregator a() { state ↓n = 0 on add { } on merge(o) { n += o.‸n } result n }",
            'param ↓p: int\ntest "t" { given ‸p = 1 }',
            "let a = { n: 1 }\nlet b = { ↓n: 2 }\nlet c = b.‸n",
            CLICKS.replace("city", "↓city") + "let a = clicks |> filter(.geo?.‸city == ",
            CLICKS.replace(" ts:", " ↓ts:") + "let a = clicks |> map({ ...it, n: 1 }) |> map(.‸ts)",
            CLICKS.replace(" ts:", " ↓ts:") + "let a = clicks |> keyBy(.ts) |> aggregate({}) |> map(.‸ts)",
            CLICKS.replace(" ts:", " ↓ts:") + 'test "t" { given clicks = [{ ‸ts: @2026-01-01 }] }',
            CLICKS + "let a = clicks |> keyBy(.ts) |> aggregate({ ↓n: count() }) |> map(.‸n)",
        ):
            with self.subTest(text):
                found = self.ask("definition", text.replace("↓", ""))
                text = text.replace(CURSOR, "")
                self.assertEqual(index_of(text.replace("↓", ""), found["range"]["start"]), text.index("↓"))

    def test_it_crosses_imports(self):
        self.put("my lib/money.dflow", "\ntype Money = { cents: int }\n")
        for text, place in ("fn f(m: ‸Money) = 1", (1, 5)), ("fn f(m: Money) = m.‸cents", (1, 15)):
            found = self.ask("definition", 'import "my lib/money.dflow"\n' + text)
            self.assertEqual(found["uri"], self.uri("my lib/money.dflow"))
            self.assertEqual(tuple(found["range"]["start"].values()), place)
        self.assertEqual(self.ask("definition", 'import "my lib/‸money.dflow"')["uri"], found["uri"])

    def test_a_built_in_has_no_file(self):
        self.assertIsNone(self.ask("definition", 'let a = ‸upper("x")'))


class Rename(Editor):
    def test_just_the_marked_names_change(self):
        """Each `$` is the name, before and after. It is renamed from each of its places."""
        for text in (
            'let $ = 1 // n\nlet a = "n ${$}"\nfn f(n: int) = { n: n }\ntype n = int'.replace("${", "#{"),
            "fn f($: int) = $\nlet n = f($: 1)",
            "type $ = int\nfn f(n: $) -> list<$> = [n]\nfn g<n>(x: n) = x",
            "fn f<$: Num>(x: $) -> $ = x",
            "let a = [1] |> map($ => $ + 1) |> map(n => n)",
            "fn f() { var $ = 0  for i in [1] { $ += i }  return $ }",
            "operator o($: Keyed<int, int>) { on $(n) { emit n } }",
            "aggregator a() { state $ = 0 on add { $ += 1 } on merge(o) { $ += o.$ } result $ }\nlet r = { n: 1 }",
            'source $: int = fromList([1])\nsink s = $ |> print()\ntest "t" { given $ = [1] expect $ = [1] }',
            "let $ = 1\nlet a = [$, \nlet b = $ +",
            "type A = { $: int }\ntype B = { n: string }\nfn f(a: A, b: B) = { ...a, $: a.$, s: b.n }",
            "type R = { $: int }\nfn f(rows: Stream<R>) = rows |> filter(true) |> map(.$)",
            "fn f<T: { $: int }>(x: T) = x.$\nlet a = f({ $: 1, b: 2 })",
            "source s: { $: int, b: int? } = fromList([])\n"
            "sink o = s |> map({ .$ }) |> keyBy(.$) |> aggregate({ c: count() }) |> print(orderBy: .$)\n"
            'test "t" { given s = [{ $: 1 }] expect o = [{ $: 1 }] }',
        ):
            parts = [part.replace("#{", "${") for part in text.split("$")]
            for i in range(1, len(parts)):
                marked = "n".join(parts[:i]) + CURSOR + "n" + "n".join(parts[i:])
                with self.subTest(marked):
                    changes = self.ask("rename", marked, newName="fresh")["changes"]
                    self.assertEqual(edited("n".join(parts), changes[self.uri("job.dflow")]), "fresh".join(parts))

    def test_odd_names_are_quoted(self):
        text = "let a = { `unit price`: 1 }\nlet b = a.‸`unit price`"
        for name, written in ("price", "price"), ("`a b`", "`a b`"), ("if", "if"):
            edits = self.ask("rename", text, newName=name)["changes"][self.uri("job.dflow")]
            self.assertEqual([edit["newText"] for edit in edits], [written] * 2)
        self.assertEqual(self.ask("prepareRename", text)["start"], {"line": 1, "character": 10})

    def test_it_reaches_importers_that_are_not_open(self):
        files = {
            "lib/money.dflow": "type Money = { cents: int }\nfn net(m: Money) = m.cents\n",
            "other/b.dflow": 'import "../lib/money.dflow"\nlet b = net({ cents: 1 })\n',
            "job.dflow": 'import "lib/money.dflow"\nlet a = net({ cents: 2 })\n',
        }
        for name, text in files.items():
            self.put(name, text)
        self.put("unrelated.dflow", "fn net() = { cents: 1 }\nlet = ")
        for old in "net", "cents":
            changes = self.ask("rename", files["job.dflow"].replace(old, CURSOR + old), newName="fresh")["changes"]
            self.assertEqual(set(changes), {self.uri(name) for name in files})
            for name, text in files.items():
                self.assertEqual(edited(text, changes[self.uri(name)]), text.replace(old, "fresh"))
        self.put("c.dflow", 'import "lib/money.dflow"\nlet fresh = 1\n')
        with self.assertRaisesRegex(Refused, "c.dflow:2, there is already"):
            self.ask("rename", files["job.dflow"].replace("net", "‸net"), newName="fresh")

    def test_what_would_change_the_meaning_is_refused(self):
        for text, name, reason in (
            ("let ‸a = 1\nlet b = 2", "b", "already something named `b`"),
            ("let ‸a = 1\nfn f(b: int) = a + b", "b", "would mean something else"),
            ("let b = 1\nfn f(‸a: int) = a + b", "b", "would mean something else"),
            ('fn ‸f(s: string) = s\nlet a = upper("x")', "upper", "would mean something else"),
            ("let r = { ‸a: 1, b: 2 }", "b", "already a field"),
            ("let r = { ‸a: 1 }\nlet s = { ...r, b: 2 }", "b", "something else"),
            ("let ‸a = 1\nlett b = a", "c", "cannot tell what `a` means at .*:2:10"),
            ("type R = { ‸a: int }\nlet s = unknown |> map(.a)", "b", "cannot tell"),
            ("let ‸a = 1", "let", "reserved"),
            ("let ‸a = 1", "it", "built in"),
            *(("let ‸a = 1", name, "a name has") for name in ("", "1a", "a b", " b", "b//", "é", "``")),
        ):
            with self.subTest(text=text, name=name), self.assertRaisesRegex(Refused, reason):
                self.ask("rename", text, newName=name)

    def test_what_is_not_the_users_is_refused_at_once(self):
        windows = CLICKS + "let a = clicks |> window(tumbling(1m)) |> aggregate({}) |> map(.‸window_end)"
        for text, reason in (
            ('let a = ‸upper("x")', "built in"),
            ("let a = round(1.5, ‸digits: 1)", "built in"),
            ("param p: ‸int", "built in"),
            ("let a = [1] |> map(‸it)", "built in"),
            (windows, "built in"),
            ('extern fn ‸f() -> int from "f.c"', "in C"),
            ("let a = ‸1", "no name"),
        ):
            with self.subTest(text), self.assertRaisesRegex(Refused, reason):
                self.ask("prepareRename", text)
