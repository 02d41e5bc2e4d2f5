"""Avro, Protocol Buffers and Debezium through the broker. The schema registry is the stand-in of tests/formats/."""

import json
import struct
import subprocess
import threading
from http.server import HTTPServer

from broker import HERE, WithBroker
from google.protobuf import descriptor_pb2, message_factory
from test_messages import SECRET, Registry, decode, encode, frame

SCHEMA = HERE / "pipelines/order.proto"


class Formats(WithBroker):
    def start_registry(self, answers):
        server = HTTPServer(("127.0.0.1", 0), Registry)
        server.asked, server.failures, server.answers = [], [], answers
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.environment["no_proxy"] = "127.0.0.1"
        return server

    def raw_values(self, topic):
        data, values = self.kcat(topic, "-f", "%R%s"), []
        while data:
            (size,) = struct.unpack_from(">i", data)
            values.append(data[4 : 4 + size])
            data = data[4 + size :]
        return values

    def order_class(self):
        subprocess.run(["protoc", f"-I{SCHEMA.parent}", "-oset.desc", SCHEMA.name], cwd=self.folder, check=True)
        return message_factory.GetMessages(
            descriptor_pb2.FileDescriptorSet.FromString((self.folder / "set.desc").read_bytes()).file
        )["Order"]

    def test_avro_and_protobuf_go_both_ways(self):
        order = self.order_class()
        topics = {name: self.topic() for name in ("avroIn", "avroOut", "protobufIn", "protobufOut")}
        written = {
            "type": "record",
            "name": "Order",
            "fields": [
                {"name": name, "type": kind} for name, kind in (("name", "string"), ("extra", "double"), ("id", "int"))
            ],
        }
        registry = self.start_registry(
            {
                "/schemas/ids/7": {"schema": json.dumps(written)},
                f"/subjects/{topics['avroOut']}-value/versions": {"id": 8},
            }
        )
        rows = [{"id": 10 * n, "name": "\n" * n} for n in range(500)]
        self.send(topics["avroIn"], [*(frame(7) + encode(written, {**row, "extra": 0.5}) for row in rows), b"\0"])
        self.send(topics["protobufIn"], [*(order(**row).SerializeToString() for row in rows), b"\x08"], key="k")

        job = self.job(
            "binary",
            "--checkpoints",
            "ckpt",
            registry=f"http://me:{SECRET}@127.0.0.1:{registry.server_port}",
            schema=str(SCHEMA),
            **topics,
        )
        self.assertCountEqual(
            job.end(),
            [{"position": f"topic {topics[name]}, partition 0, offset 500"} for name in ("avroIn", "protobufIn")],
        )
        self.assertEqual(
            [order.FromString(value) for value in self.raw_values(topics["protobufOut"])],
            [order(id=11 * n, name="\n" * n) for n in range(500)],
        )
        self.assertEqual(
            [(value[:5], decode(registry.posted["schema"], value[5:])) for value in self.raw_values(topics["avroOut"])],
            [(frame(8), {**row, "name": f"k {row['name']}"}) for row in rows],
        )

    def test_debezium_becomes_upserts_and_tombstones(self):
        source, target = self.topic(), self.topic()
        self.send(
            source,
            [
                {"op": "r", "before": None, "after": {"id": 1, "name": "North"}},
                {"schema": None, "payload": {"op": "c", "before": None, "after": {"id": 2, "name": "South"}}},
                {"id": 1, "name": "North Quay", "__deleted": "false"},
                {"op": "d", "before": {"id": 2}, "after": None},
                None,
            ],
        )
        job = self.job("mirror", "-p", "1", input=source, output=target)
        job.until(lambda: len(self.messages(target)) >= 4)
        job.stop()
        self.assertEqual(
            [(each["key"], each["payload"]) for each in self.messages(target)],
            [
                ("1", '{"id":1,"name":"North"}'),
                ("2", '{"id":2,"name":"South"}'),
                ("1", '{"id":1,"name":"North Quay"}'),
                ("2", None),
            ],
        )

    def test_a_tombstone_alone_deletes_its_row_from_a_debezium_table(self):
        topic = self.topic()
        self.send(topic, [{"id": key, "name": "North"} for key in ("1", "2", "3", "4", "a,b", "c", "kept")])
        wrapped = json.dumps({"schema": {"fields": [{"field": "id", "type": "int32"}]}, "payload": {"id": 2}})
        for key in '{"id":1}', '{"id":1}', wrapped, "3", "Struct{id=4}", "Struct{id=a,b}", "c", '{"no":1}', b"\0\1":
            self.send(topic, [None], key=key)
        rows = self.job("deletions", input=topic).end()
        self.assertEqual([row["id"] for row in rows if "id" in row], ["kept"])
        lacking, binary = (row["reason"] for row in rows if "reason" in row)
        self.assertRegex(lacking, "in the key of a tombstone, .* lacks `id`")
        self.assertIn("not text", binary)
