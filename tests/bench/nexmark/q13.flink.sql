CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT auction, bidder, price, ts AS `dateTime`, look_up('${sideFile}', CAST(MOD(auction, 10000) AS STRING)) AS `value`
FROM bid;
