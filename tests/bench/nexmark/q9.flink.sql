-- A join holds a whole mini-batch of rows, so a smaller one suits it.
SET 'table.exec.mini-batch.size' = '50000';

CREATE TABLE answer (
  id BIGINT, itemName STRING, description STRING, initialBid BIGINT, reserve BIGINT, `dateTime` TIMESTAMP_LTZ(3),
  expires TIMESTAMP_LTZ(3), seller BIGINT, category BIGINT, extra STRING, auction BIGINT, bidder BIGINT, price BIGINT,
  bid_dateTime TIMESTAMP_LTZ(3), bid_extra STRING, PRIMARY KEY (id) NOT ENFORCED
) WITH ('connector' = 'final-rows', 'path' = '${output}', 'format' = 'json');

INSERT INTO answer
SELECT id, itemName, description, initialBid, reserve, TO_TIMESTAMP_LTZ(`dateTime`, 3) AS `dateTime`,
  TO_TIMESTAMP_LTZ(expires, 3) AS expires, seller, category, extra, auction, bidder, price,
  TO_TIMESTAMP_LTZ(bid_time, 3) AS bid_dateTime, bid_extra
FROM (
  SELECT a.*, b.auction, b.bidder, b.price, b.`dateTime` AS bid_time, b.extra AS bid_extra,
    ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.`dateTime`) AS place
  FROM auction AS a JOIN bid AS b ON a.id = b.auction
  WHERE b.`dateTime` BETWEEN a.`dateTime` AND a.expires)
WHERE place = 1;
