"""The status page, in headless Chromium."""

import os
import subprocess
from html.parser import HTMLParser

from background import PATIENCE_SECONDS
from watched import MARKUP_NAME, WithWatchers

# It is to reach nothing but the job.
OFFLINE = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
OFFLINE += " --disable-component-update --disable-sync"


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def having(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


class Page(WithWatchers):
    def load(self, url):
        command = ["chromium", "--headless", *OFFLINE.split(), f"--user-data-dir={self.folder}/browser"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--enable-logging=stderr"]
        command += ["--no-sandbox"] * (os.geteuid() == 0) + ["--virtual-time-budget=2500", "--dump-dom", url]
        browser = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=True)
        self.assertNotIn(":CONSOLE", browser.stderr)
        return Document(browser.stdout)

    def test_it_draws_the_job_and_markup_stays_text(self):
        watcher = self.watch("keys", "-p4", "rate=5000", "hot=7", "--checkpoints=ckpt", "--checkpoint-every=500ms")
        watcher.await_event("hot_key")
        watcher.job.until(lambda: watcher.status()["checkpoints"]["completed"])
        page = self.load(watcher.url)

        for text in ("keys.dflow - dflow", "1. numbers", f"2. {MARKUP_NAME}", "3. out", "running({ seen: count() })"):
            self.assertIn(text, page.text)
        self.assertRegex(page.text, r'the key "<img src=x onerror=.*>" is hot')
        self.assertRegex(page.text, r"Read[\d.]+k?/s[\d,]+ rows")
        self.assertRegex(page.text, r"[1-9]\d* stored, 0 abandoned")
        tags = [tag for tag, _ in page.elements]
        self.assertFalse({"i", "img"} & set(tags))
        self.assertEqual(tags.count("path"), 2)
        self.assertEqual(sum(classes.startswith("stage") for classes in page.having("class")), 3)
        own = {"data:,", "status.css", "status.js", "status.json", "metrics"}
        self.assertEqual(set(page.having("src") + page.having("href")), own)
