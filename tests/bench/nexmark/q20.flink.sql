CREATE TABLE answer WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json') AS
SELECT b.auction, b.bidder, b.price, b.channel, b.url, TO_TIMESTAMP_LTZ(b.`dateTime`, 3) AS bid_dateTime,
  b.extra AS bid_extra, a.itemName, a.description, a.initialBid, a.reserve,
  TO_TIMESTAMP_LTZ(a.`dateTime`, 3) AS auction_dateTime, TO_TIMESTAMP_LTZ(a.expires, 3) AS expires, a.seller,
  a.category, a.extra AS auction_extra
FROM bid AS b JOIN auction AS a ON b.auction = a.id
WHERE a.category = 10;
