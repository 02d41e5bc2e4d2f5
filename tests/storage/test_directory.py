import resource

from contract import Contract
from shell import BAD_USAGE, OUTSIDE, StorageTest


class Directory(Contract, StorageTest):
    place = "some/place"

    def files(self):
        root = self.folder / self.place
        return {str(path.relative_to(root)): path for path in root.rglob("*") if path.is_file()}

    def contents(self):
        return {name: path.read_bytes() for name, path in self.files().items() if not path.name.startswith(".")}

    def unfinished(self):
        return sum(path.name.startswith(".dflow-upload-") for path in self.files().values())

    def plant(self, name, data):
        self.put(f"{self.place}/{name}", data)

    def test_folders_go_with_their_last_object(self):
        storage = self.open()
        storage.put("a/b/c", b"")
        storage.put("a/d", b"")
        storage.call("remove", "a/b/c")
        self.assertFalse((self.folder / self.place / "a/b").exists())
        storage.call("remove", "a/d")
        self.assertEqual(list((self.folder / self.place).iterdir()), [])

    def test_an_upload_that_ran_out_of_room_cannot_be_prepared(self):
        storage = self.open()
        resource.prlimit(storage.process.pid, resource.RLIMIT_FSIZE, (100, 100))
        storage.begin("a")
        says = f"cannot write {self.place}/a: File too large"
        storage.call("write", self.put("piece", bytes(200)), status=OUTSIDE, says=says)
        storage.call("prepare", status=OUTSIDE, says=says)
        self.assertEqual(self.files(), {})

    def test_a_place_that_is_no_directory_is_named(self):
        self.put(self.place, "")
        storage = self.open()
        for call in [["lock"], ["list"], ["begin", "a"]]:
            storage.call(*call, status=OUTSIDE, says="Not a directory")
        for place in ["", "gs://bucket/a"]:
            self.open(place, status=BAD_USAGE, says="neither a local path nor a place on S3")
