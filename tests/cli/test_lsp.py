"""The protocol of `dflow lsp`, its findings and its formatting."""

import json
import os
import unittest
from pathlib import Path

from editor import Editor, Refused, edited, text_in
from workspace import DFLOW, DOUBLES, NUMBERS

START = {"line": 0, "character": 0}
IS_SANITIZED = b"__asan_init" in Path(DFLOW).read_bytes()


class Protocol(Editor):
    def assert_refused(self, code, *request):
        with self.assertRaises(Refused) as refusal:
            self.request(*request)
        self.assertEqual(refusal.exception.code, code)

    def test_the_exit_status_says_whether_it_was_shut_down(self):
        self.open(DOUBLES)
        self.assertIsNone(self.request("shutdown"))
        self.assert_refused(-32600, "textDocument/hover")
        self.notify("exit")
        self.finish(self.server, 0)
        for last_bytes in b'Content-Length: 17\r\n\r\n{"method":"exit"}', b"", b"Content-Length: 9\r\n\r\n{":
            self.launch()
            self.assert_refused(-32002, "shutdown")
            self.finish(self.server, 1, given=last_bytes)

    def test_wrong_requests_are_refused_and_unknown_notifications_ignored(self):
        self.notify("$/cancelRequest", {"id": 1})
        self.notify("textDocument/didChange", [1])
        self.assert_refused(-32601, "textDocument/telepathy")
        self.assert_refused(-32600, "initialize")
        document = {"uri": self.uri("job.dflow")}
        self.assert_refused(-32602, "textDocument/hover", {"textDocument": document, "position": START})
        self.open(DOUBLES)
        for position in None, {"line": -1, "character": 0}, {"line": "0", "character": 0}, {"line": 0.5}:
            self.assert_refused(-32602, "textDocument/hover", {"textDocument": document, "position": position})
        self.assertIsNone(self.at("hover", {"line": 2**40, "character": 2**40}))
        self.notify("shutdown", id='a"b')
        self.assertEqual(self.reply(), {"jsonrpc": "2.0", "id": 'a"b', "result": None})

    def test_it_goes_on_after_a_malformed_message(self):
        for body, code in (b"{", -32700), (b"", -32700), (b"[" * 5000, -32700), (b"[]", -32600), (b"7", -32600):
            self.send_body(body)
            self.assertEqual(self.reply()["error"]["code"], code)
        for header in b"Content-Length: -1", b"Content-Length: " + b"9" * 30, b"Other: 2":
            self.send_bytes(header + b"\r\n\r\n" + b"x" * 1000)
            self.assertIn("Content-Length", self.reply()["error"]["message"])
            self.assert_refused(-32601, "next")
        self.send_bytes(b'content-length:21\nContent-Type: text/json\n\n{"id":0,"method":"x"}')
        self.assertEqual(self.reply()["id"], 0)

    def test_nothing_is_edited_after_a_change_was_lost(self):
        self.open("let  a = 1\n")
        self.change(" " * (33 << 20))
        self.assertIn("limit of 32 MiB", self.reply()["error"]["message"])
        self.assertRaisesRegex(Refused, "was lost", self.format)
        self.assertRaisesRegex(Refused, "was lost", self.at, "rename", {"line": 0, "character": 5}, newName="b")
        self.change("let  a = 1\n")
        self.assertEqual(len(self.format()), 1)

    def test_buffers_past_the_limits_get_findings(self):
        for text, message in (" " * (5 << 20), "4 MiB"), ("let a = " + "(" * 50000, "nest"):
            self.open(text)
            self.assertIn(message, self.findings()[0]["message"])
            self.assertIsNone(self.at("hover", START))
            self.at("completion", {"line": 0, "character": 100})
        self.open("".join(f"let a{i} = b\n" for i in range(1500)))
        self.assertEqual(len(self.findings()), 1001)
        self.assertIn("first 1000 of 1500", self.findings()[-1]["message"])

    @unittest.skipIf(IS_SANITIZED, "a sanitizer needs more address space")
    def test_a_buffer_that_exhausts_memory_ends_only_its_own_check(self):
        self.launch("sh", "-c", 'ulimit -v 100000; MALLOC_ARENA_MAX=1 exec "$@"', "sh")
        self.request("initialize")
        self.open("let a = [" + "1," * 900000 + "]")
        self.assertIn("could not be checked: out of memory", self.findings()[0]["message"])
        self.assertRaisesRegex(Refused, "out of memory", self.at, "hover", START)
        self.change(DOUBLES)
        self.assertEqual(self.findings(), [])


class Findings(Editor):
    def test_they_are_those_of_check(self):
        text = NUMBERS + 'let a = 1\nlet a = lenn("x")\nlet idle = numbers |> map(it)\nsink out = numbers |> print()\n'
        self.put("job.dflow", text)
        self.open(text)
        wanted = json.loads(self.dflow("check", "--format=json", "job.dflow", status=1))
        self.assertEqual([each["rule"] for each in wanted], ["duplicate-name", "unknown-name", "unused"])
        self.assertEqual(len(self.findings()), len(wanted))
        for found, each in zip(self.findings(), wanted):
            self.assertEqual(found["code"], each["rule"])
            self.assertEqual(found["severity"], {"error": 1, "warning": 2}[each["severity"]])
            self.assertEqual(found["range"]["start"], {"line": each["line"] - 1, "character": each["column"] - 1})
            more = [f"note: {note['message']}" for note in each["notes"]] + [f"hint: {hint}" for hint in each["hints"]]
            self.assertEqual(found["message"].split("\n"), [each["message"], *more])
        self.assertEqual(self.findings()[0]["relatedInformation"][0]["location"]["range"]["start"]["line"], 1)

    def test_they_come_unasked_and_go_when_mended_or_closed(self):
        self.open("let a = ")
        self.assertEqual(self.receive()["params"]["diagnostics"][0]["code"], "syntax")
        self.change("let a = 1", version=7)
        self.assertEqual(self.receive()["params"], {"uri": self.uri("job.dflow"), "version": 7, "diagnostics": []})
        self.change("let a = b")
        self.assertEqual(len(self.findings()), 1)
        self.close()
        self.assertEqual(self.findings(), [])

    def test_an_import_is_read_from_the_editor_or_else_from_disk(self):
        library = "é 100% #1/lib.dflow"
        self.put(library, "let rate = nothing\n")
        self.open(f'import "{library}"\nlet a = rate\n')
        self.assertIn("`nothing`", self.findings(library)[0]["message"])
        self.open("let rate = missing\n", library)
        self.assertEqual([each["code"] for each in self.findings(library)], ["unknown-name"])
        self.change("let other = 1\n", library)
        self.assertEqual(self.findings(library), [])
        self.assertIn("`rate`", self.findings()[0]["message"])
        self.put(library, "let rate = 1\n")
        self.close(library)
        self.assertEqual(self.findings(), [])
        (self.folder / library).unlink()
        self.notify("workspace/didChangeWatchedFiles", {"changes": []})
        self.assertIn("cannot import", self.findings()[0]["message"])

    def test_files_that_were_never_saved_may_import_each_other(self):
        self.open('import "./b.dflow"\nlet a = b\n')
        self.open('import "./job.dflow"\nlet b = 1\n', "b.dflow")
        self.open("let a = b", "untitled:Untitled-1")
        self.assertEqual((self.findings(), self.findings("b.dflow")), ([], []))
        self.assertEqual(len(self.findings("untitled:Untitled-1")), 1)

    def test_a_pipe_is_not_imported(self):
        os.mkfifo(self.folder / "pipe.dflow")
        self.open('import "pipe.dflow"\n')
        self.assertIn("not a file", self.findings()[0]["message"])
        self.assertIsNone(self.at("definition", {"line": 0, "character": 10}))

    def test_positions_count_utf16_units(self):
        for before in "", "\ufeff", "// 😀\r\n", "\ufeff// é\r\n\r\n":
            for string in "😀é€", "\ud83d":
                text = f'{before}let a = "{string}" + wrong\r\n'
                self.open(text)
                self.assertEqual(text_in(text, self.findings()[0]["range"]), "wrong")
                marked = f'{before}let a = ["{string}", ‸b]\r\nlet b = ""'
                self.assertEqual(text_in(marked.replace("‸", ""), self.ask("hover", marked)["range"]), "b")

    def test_a_byte_order_mark_on_disk_has_no_position(self):
        self.put("lib.dflow", "\ufefflet rate = 1\n")
        found = self.ask("definition", 'import "lib.dflow"\nlet a = ‸rate')
        self.assertEqual(found["range"]["start"], {"line": 0, "character": 4})

    def test_bytes_that_are_not_utf8_take_one_position_each(self):
        item = {"textDocument": {"uri": self.uri("job.dflow"), "text": 'let a = "??" + b'}}
        self.send_body(json.dumps({"method": "textDocument/didOpen", "params": item}).encode().replace(b"?", b"\xe9"))
        self.assertEqual(self.findings()[0]["range"]["start"]["character"], 15)


class Formatting(Editor):
    def test_it_gives_what_fmt_does(self):
        untidy = 'let a="😀  b"   // Kept.  \n\n\n\nsource n:int=fromSequence( count:10 )\nsink s=n\n|>print()'
        for text in untidy, "\ufeff  " + untidy.replace("\n", "\r\n"), "", "\n\n":
            self.open(text)
            wanted = self.finish(self.start(DFLOW, "fmt", "-"), given=text.encode())
            self.assertEqual(edited(text, self.format()), wanted)
            self.change(wanted)
            self.assertEqual(self.format(), [])

    def test_an_unfinished_declaration_stays_as_it_is_and_the_rest_is_formatted(self):
        text = "let a=1\n\nlet  b = f( 1,\n   2 +\n\n\n// Next.\nlet c=[1,2]\n"
        self.open(text)
        self.assertEqual(
            edited(text, self.format()), "let a = 1\n\nlet  b = f( 1,\n   2 +\n\n\n// Next.\nlet c = [1, 2]\n"
        )
