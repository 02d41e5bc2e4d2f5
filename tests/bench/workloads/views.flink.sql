CREATE TABLE events (
  campaign STRING, kind STRING, ts BIGINT, t AS TO_TIMESTAMP_LTZ(ts, 3), WATERMARK FOR t AS t
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = '${brokers}', 'topic' = '${input}', 'format' = 'json',
  'properties.group.id' = '${output}', 'scan.startup.mode' = 'earliest-offset'
);

CREATE TABLE results (campaign STRING, window_end BIGINT, n BIGINT) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = '${brokers}', 'topic' = '${output}', 'format' = 'json',
  'sink.delivery-guarantee' = 'at-least-once'
);

CREATE VIEW viewed AS SELECT campaign, t FROM events WHERE kind = 'view';

INSERT INTO results
SELECT campaign, TIMESTAMPDIFF(SECOND, TIMESTAMP '1970-01-01 00:00:00', window_end) * CAST(1000 AS BIGINT)
  + EXTRACT(MILLISECOND FROM window_end) % 1000, count(*)
FROM TABLE(TUMBLE(TABLE viewed, DESCRIPTOR(t), INTERVAL '0.100' SECOND))
GROUP BY window_start, window_end, campaign
