from workspace import DFLOW, DOUBLES, Workspace


class Usage(Workspace):
    def test_help_and_version_go_to_standard_output(self):
        self.assertRegex(self.dflow("--version"), r"^dflow \d+\.\d+\.\d+\n$")
        for command in "run", "build", "check", "test":
            self.assertIn(f"  {command} ", self.dflow("--help"))
            self.assertIn(f"Usage: dflow {command} ", self.dflow(command, "--help"))
        self.assertEqual(self.dflow("help", "build"), self.dflow("build", "-h"))

    def test_each_mistake_is_named_and_exits_2(self):
        self.put("job.dflow", DOUBLES)
        self.put("built", b"\x7fELF\x02\x01\x01\0")
        mistakes = {
            "": "Usage: dflow COMMAND",
            "biuld": "did you mean `build`?",
            "job.dflow": "did you mean `dflow run job.dflow`?",
            "build": "too few arguments",
            "build absent.dflow": "absent.dflow",
            "build job.dflow other.dflow": "unexpected argument `other.dflow`",
            "build job.dflow --emti=c": "did you mean `--emit`?",
            "build job.dflow --emit": "`--emit` needs a value",
            "build job.dflow -o --emit=c": "`--output` needs a value",
            "build job.dflow --emit rust": "not `rust`",
            "run job": "did you mean job.dflow?",
            "run built": "built is a built program",
            "run --quiet": "no pipeline is named",
            "lsp job.dflow": "unexpected argument `job.dflow`",
        }
        for arguments, message in mistakes.items():
            with self.subTest(arguments):
                self.assertEqual(self.dflow(*arguments.split(), status=2, says=message), "")

    def test_a_stray_address_is_not_shown(self):
        self.put("job.dflow", DOUBLES)
        for command in "plan job.dflow", "build job.dflow", "check job.dflow", "build":
            for address in "postgres://me:secret@host/shop", "dsn=mysql://me:secret@host", "host=h password=secret":
                stray = self.start(DFLOW, *command.split(), address)
                self.assertNotIn(b"secret", b"".join(stray.communicate()))
                self.assertEqual(stray.returncode, 2)

    def test_an_address_without_a_name_is_not_shown(self):
        self.put("job.dflow", DOUBLES)
        self.dflow("build", "job.dflow", "-o", "job")
        for address in "postgres://me:secret@host/shop", "postgres://me:secret@host/shop?sslmode=require":
            job = self.start("./job", address)
            errors = job.communicate()[1].decode()
            self.assertEqual(job.returncode, 2)
            self.assertIn("`name=value`", errors)
            self.assertNotIn("secret", errors)
