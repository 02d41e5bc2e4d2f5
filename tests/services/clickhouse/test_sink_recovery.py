"""Crashes of `toClickHouse` and of its server."""

import sinks
from server import WithClickHouse
from sinks import KEPT


class Recovery(sinks.Recovery, WithClickHouse):
    def stop_with_rows_in_the_checkpoint(self):
        while not list(self.folder.glob("ckpt/**/*.parcel")):
            self.await_commit(self.job("numbers", *KEPT)).stop()

    def test_tokens_drop_a_parcel_whose_marker_did_not_arrive(self):
        self.stop_with_rows_in_the_checkpoint()
        self.sql("TRUNCATE TABLE dflow_progress")
        self.address += "&insert_deduplicate=0&deduplicate_insert=disable"  # As a user's profile may have them.
        self.stop_and_compare(self.job("numbers", *KEPT))

    def test_markers_hold_back_a_parcel_whose_token_is_forgotten(self):
        self.stop_with_rows_in_the_checkpoint()
        self.sql("CREATE TABLE copy AS numbers")
        self.sql("INSERT INTO copy SELECT * FROM numbers")
        self.sql("EXCHANGE TABLES copy AND numbers")
        self.stop_and_compare(self.job("numbers", *KEPT))
