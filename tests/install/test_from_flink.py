import os
import unittest
from pathlib import Path
from string import Template

from installed import Installed, blocks_of

JARS = os.environ.get("FLINK_SQL_LIB")


class FromFlink(Installed):
    @unittest.skipUnless(JARS, "FLINK_SQL_LIB does not name the lib folder of a whole Flink")
    def test_the_java_and_the_sql_give_the_rows_that_the_page_shows(self):
        page = {block.language: block.text for block in blocks_of("from-flink.md")}
        self.put_files_of("from-flink.md")
        program = Template(Path(__file__).with_name("FromFlink.java.in").read_text())
        self.put("FromFlink.java", program.substitute(example=page["java"]))
        self.call("javac", "-proc:none", "-cp", f"{JARS}/*", "FromFlink.java")
        output = self.call("java", "-cp", f".:{JARS}/*", "FromFlink", *page["sql"].split(";")[:2])
        rows = [line for line in output.splitlines() if line.startswith("spring")]
        self.assertEqual(rows, 2 * page["output"].splitlines())
