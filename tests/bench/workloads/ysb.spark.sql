CREATE TEMPORARY VIEW events (ad_id STRING, event_type STRING, event_time BIGINT)
USING json OPTIONS (path '${input}');

CREATE TEMPORARY VIEW ads (ad_id STRING, campaign_id STRING) USING csv OPTIONS (path '${adsFile}', header 'true');

INSERT OVERWRITE DIRECTORY 'part-0.csv' USING csv
SELECT /*+ BROADCAST(ads) */ event_time DIV 10000 * 10000 AS window_start, campaign_id, count(*)
FROM events JOIN ads USING (ad_id) WHERE event_type = 'view' GROUP BY window_start, campaign_id;
