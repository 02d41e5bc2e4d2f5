"""`toKafka`."""

import json
import random

from broker import WithBroker, numbers

KEPT = ("--checkpoints", "ckpt", "--checkpoint-every", "100ms")


def java_partition(key, count):
    """Java's murmur2, as its default partitioner uses it."""
    mix, mask = 0x5BD1E995, 0xFFFFFFFF
    whole = len(key) // 4 * 4
    state = 0x9747B28C ^ len(key)
    for at in range(0, whole, 4):
        word = int.from_bytes(key[at : at + 4], "little") * mix & mask
        state = (state * mix ^ (word ^ word >> 24) * mix) & mask
    if key[whole:]:
        state = (state ^ int.from_bytes(key[whole:], "little")) * mix & mask
    state = (state ^ state >> 13) * mix & mask
    return ((state ^ state >> 15) & 0x7FFFFFFF) % count


class Rows(WithBroker):
    def test_keys_are_placed_as_java_places_them(self):
        topic = self.topic(7)
        self.job("write", output=topic, count=20000).end()
        placed = {each["key"]: each["partition"] for each in self.messages(topic)}
        self.assertEqual(placed, {str(n): java_partition(str(n).encode(), 7) for n in range(20000)})

    def test_a_topic_is_created_on_first_use(self):
        topic = self.topic() + "-new"
        self.job("write", *KEPT, output=topic).end()
        self.assertEqual(numbers(self.values(topic)), list(range(10)))

    def test_exactly_once_sends_nothing_before_its_checkpoint_and_at_least_once_does(self):
        rarely = ("--checkpoint-every", "1h")
        held, sent = self.topic(), self.topic()
        holder = self.job("write", "--checkpoints", "held", *rarely, output=held, count=10**6, rate=1000)
        sender = self.job(
            "write",
            "--checkpoints",
            "sent",
            "--guarantee",
            "at-least-once",
            *rarely,
            output=sent,
            count=10**6,
            rate=1000,
        )
        sender.until(lambda: len(self.kcat(sent, "-c", "1000").splitlines()) == 1000)
        self.assertEqual(self.values(held, isolation="read_uncommitted"), [])
        holder.stop()
        found = numbers(self.values(held))
        self.assertTrue(found and found == list(range(len(found))))

    def test_a_large_checkpoint_goes_as_several_transactions(self):
        topic = self.topic(2)
        self.job("write", "--checkpoints", "ckpt", output=topic, count=20000, size=1).end()
        self.assertEqual(numbers(self.values(topic)), list(range(20000)))
        self.assertEqual(self.values(f"{topic}-dflow-progress"), [1, 2, 3])

    def test_a_message_may_be_larger_than_the_usual_queue(self):
        topic = self.topic(max_message_bytes=35_000_000)
        self.job("write", output=topic, count=1, size=34_000, config={"message.max.bytes": "35000000"}).end()
        self.assertEqual(self.kcat(topic, "-f", "%S"), b"34000019")

    def test_a_marker_is_found_far_behind_those_of_other_jobs_and_their_open_transaction(self):
        topic = self.topic()
        markers, endless = f"{topic}-dflow-progress", {"output": topic, "count": 10**6, "rate": 100}
        job = self.job("write", *KEPT, **endless)
        job.until(lambda: self.values(topic))
        job.stop()
        self.send(markers, [1] * 20000, key="another")
        held = self.open_transaction()
        self.send(markers, [1] * 2000, held, key="stalled")
        job = self.job("write", *KEPT, **endless)
        job.until(lambda: "waiting for another job's transaction" in job.errors())
        held.abort_transaction()
        self.await_checkpoint(job, self.newest_checkpoint() + 2)
        job.stop()
        found = numbers(self.values(topic))
        self.assertEqual(found, list(range(len(found))))


class Tables(WithBroker):
    def start_tables(self, *flags):
        self.topics = {name: self.topic(3) for name in ("input", "byId", "byName", "counts")}
        return self.job("tables", *flags, **self.topics)

    def contents(self, name):
        last = {each["key"]: each["payload"] for each in self.messages(self.topics[name])}
        return {key: json.loads(value) for key, value in last.items() if value is not None}

    def test_an_update_is_one_message_and_a_deletion_a_tombstone(self):
        job = self.start_tables()
        changes = [{"id": 7, "name": "a", "ts": 1}, {"id": 7, "name": "b", "ts": 2}, None]
        for count, change in enumerate(changes, 1):
            self.send(self.topics["input"], [change], key="7")
            job.until(lambda count=count: len(self.messages(self.topics["byId"])) >= count)
        job.stop()
        found = [(each["key"], each["payload"]) for each in self.messages(self.topics["byId"])]
        self.assertEqual(found, [("7", '{"id":7,"name":"a"}'), ("7", '{"id":7,"name":"b"}'), ("7", None)])

    def test_keys_that_pass_from_row_to_row_end_up_right(self):
        job = self.start_tables("-p", "4", *KEPT)
        chance, names, free, changes = random.Random(1), {}, [f"{'x' * (n % 5)}{n}" for n in range(41)], []
        for ts in range(20000):
            user = chance.randrange(40)
            taken = free.pop() if chance.random() < 0.9 else None
            if user in names:
                free.append(names.pop(user))
            if taken:
                names[user] = taken
            changes.append((user, taken and {"id": user, "name": taken, "ts": ts}))
        keys = iter(str(user) for user, _ in changes)
        self.send(self.topics["input"], [row for _, row in changes], key=lambda _: next(keys))

        sizes = [len(name) for name in names.values()]
        wanted = {
            "byId": {str(user): {"id": user, "name": name} for user, name in names.items()},
            "byName": {name: {"id": user, "name": name} for user, name in names.items()},
            "counts": {str(size): {"size": size, "n": sizes.count(size)} for size in sizes},
        }
        job.until(lambda: {name: self.contents(name) for name in wanted} == wanted)
        job.stop()
        self.assertEqual({name: self.contents(name) for name in wanted}, wanted)
