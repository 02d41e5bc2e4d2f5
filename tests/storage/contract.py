"""What every storage promises. A subclass sets `place`, and sees it without dflow: `contents` are the visible
objects, `unfinished` counts uploads, and `plant` writes an object."""

import random
import time

from shell import BAD_USAGE, OUTSIDE

ODD_NAMES = ["dt=1/a b%+é", "dt=1/%2F&<'\">?#*", "x/\x01~!$(),;:@[\\]"]


class Contract:
    def test_a_new_place_is_empty(self):
        storage = self.open()
        self.assertEqual(storage.list(), [])
        storage.call("remove", "a/b")
        storage.call("lock")
        storage.call("drop_unpublished")
        self.assertEqual(storage.list(), [])

    def test_objects_are_listed_in_byte_order_without_hidden_ones(self):
        for name in ["b", "a/z", "a-b", "B", "_x", "é", ".hidden", "a/.b/c"]:
            self.plant(name, b"12")
        for place in [self.place, self.place + "/"]:
            self.assertEqual(self.open(place).list(), [(name, 2) for name in ["B", "_x", "a-b", "a/z", "b", "é"]])

    def test_a_long_listing_is_whole(self):
        names = [f"many/{number:04} +" for number in range(1010)]
        for name in names:
            self.plant(name, b"")
        self.assertEqual(self.open().list(), [(name, 0) for name in names])

    def test_odd_names_are_kept(self):
        storage = self.open()
        for name in ODD_NAMES:
            storage.put(name, b"hello")
            self.assertEqual(storage.call("read", name, 1, 3), "ell")
        self.assertEqual(self.contents(), dict.fromkeys(ODD_NAMES, b"hello"))
        self.assertEqual(storage.list(), [(name, 5) for name in sorted(ODD_NAMES)])
        for name in ODD_NAMES:
            storage.call("remove", name)
        self.assertEqual(self.contents(), {})

    def test_objects_of_any_size_replace_what_was_there(self):
        storage = self.open()
        data = random.Random(1).randbytes(17 << 20)
        for size in [len(data), 8 << 20, 0]:
            storage.put("object", data[:size][:1000], data[1000:size])
            self.assertTrue(self.contents() == {"object": data[:size]}, size)

    def test_a_read_gets_all_that_it_asks_for_or_fails(self):
        self.plant("a", b"hello")
        storage = self.open()
        self.assertEqual(storage.call("read", "a", 0, 5), "hello")
        self.assertEqual(storage.call("read", "a", 5, 0), "")
        for offset in [3, 5]:
            storage.call("read", "a", offset, 3, status=OUTSIDE, says=f"{self.place}/a: it is shorter than expected")
        storage.call("read", "b", 0, 1, status=OUTSIDE, says=f"cannot read {self.place}/b")

    def test_a_later_process_publishes_what_was_prepared_and_may_do_so_again(self):
        first = self.open()
        ticket = first.prepare("a/b", b"one", b"two")
        first.kill()
        second = self.open()
        self.assertEqual((second.list(), self.contents()), ([], {}))
        for _ in range(2):
            second.call("publish", "a/b", ticket)
            self.assertEqual(self.contents(), {"a/b": b"onetwo"})
        second.call("remove", "a/b")
        second.call("publish", "a/b", ticket)
        self.assertEqual((self.contents(), self.unfinished()), ({}, 0))

    def test_a_cancelled_upload_leaves_nothing(self):
        storage = self.open()
        storage.begin("a/b", bytes(9 << 20))
        self.assertEqual(self.unfinished(), 1)
        storage.call("cancel")
        self.assertEqual((self.contents(), self.unfinished()), ({}, 0))

    def test_only_unpublished_uploads_of_this_place_are_dropped(self):
        self.plant(".theirs", b"x")
        neighbour = self.open(self.place + "2")
        ticket = neighbour.prepare("a", b"next door")
        crashed = self.open()
        crashed.put("kept", b"x")
        for name in ["kept", *ODD_NAMES]:
            crashed.prepare(name, b"lost")
        crashed.kill()
        self.assertEqual(self.unfinished(), 4)
        storage = self.open()
        storage.call("lock")
        storage.call("drop_unpublished")
        self.assertEqual((self.contents(), self.unfinished()), ({"kept": b"x"}, 0))
        self.assertEqual(storage.call("read", ".theirs", 0, 1), "x")
        neighbour.call("publish", "a", ticket)
        self.assertEqual(neighbour.list(), [("a", 9)])

    def test_the_lock_keeps_others_out_until_it_is_closed(self):
        holder, other = self.open(), self.open()
        holder.call("lock")
        other.call("lock", status=BAD_USAGE, says=f"another job is using {self.place}")
        holder.put("a", b"")
        holder.close()
        started = time.monotonic()
        other.call("lock")
        self.assertLess(time.monotonic() - started, 4)

    def test_one_of_many_takes_over_the_lock_of_a_killed_job(self):
        holder, heirs = self.open(), [self.open() for _ in range(4)]
        holder.call("lock")
        holder.kill()
        for heir in heirs:
            heir.send("lock")
        self.assertEqual(sorted(heir.process.stdout.readline()[:1] for heir in heirs), [b"0", b"2", b"2", b"2"])
