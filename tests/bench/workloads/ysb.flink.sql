CREATE TABLE events (
  ad_id STRING, event_type STRING, event_time BIGINT,
  t AS TO_TIMESTAMP_LTZ(event_time, 3), WATERMARK FOR t AS t - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${input}', 'format' = 'json');

CREATE TABLE result_rows (window_start BIGINT, campaign_id STRING, n BIGINT)
WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'csv', 'csv.disable-quote-character' = 'true');

CREATE VIEW viewed AS SELECT look_up('${adsFile}', ad_id) AS campaign_id, t FROM events WHERE event_type = 'view';

INSERT INTO result_rows
SELECT epoch_ms(window_start), campaign_id, count(*)
FROM TABLE(TUMBLE(TABLE viewed, DESCRIPTOR(t), INTERVAL '10' SECOND))
GROUP BY window_start, window_end, campaign_id;
