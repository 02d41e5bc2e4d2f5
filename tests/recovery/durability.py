"""Reads the shim's traces of a job's runs, and checks that a power cut at any moment would have done no harm."""

from pathlib import PurePath


class Ledger:
    def __init__(self):
        self.unsynced_files = set()
        # The names that a power cut could undo, each with its folder; or with None after a failed `fsync`, which no
        # later one makes good.
        self.unsynced_names = {}
        self.inherited = set()

    def read_run(self, trace, has_finished):
        self.inherited = set(self.unsynced_names)
        for event, *details in map(str.split, trace.splitlines()):
            if event != "fault":
                getattr(self, f"on_{event}")(*details)
        unsafe = [name for name in self.unsynced_names if name.startswith("out/")]
        assert not (has_finished and unsafe), f"the job finished, though {unsafe} may not last"

    def on_write(self, file):
        self.unsynced_files.add(file)

    def on_sync(self, inode):
        self.unsynced_files.discard(inode)
        self.unsynced_names = {name: folder for name, folder in self.unsynced_names.items() if folder != inode}

    def on_unsync(self, inode):
        self.unsynced_names.update({name: None for name, folder in self.unsynced_names.items() if folder == inode})

    def on_rename(self, file, folder, old, name):
        self.unsynced_names.pop(old, None)
        self.inherited -= {old, name}
        if not name.startswith(("ck/", "out/")) or PurePath(name).name.startswith("."):
            return
        assert file not in self.unsynced_files, f"{name} was published before its bytes were synced"
        unsafe = [other for other in self.unsynced_names if self.rests_on(name, other)]
        assert not unsafe, f"{name} was published, though {unsafe} may not last"
        self.unsynced_names[name] = folder

    def rests_on(self, name, other):
        if name.startswith("out/"):
            return other.endswith("/manifest") and other in self.inherited
        return name.endswith("/manifest") and other.startswith("ck/") and other not in self.inherited
