/* Lines that the rules' examples start with. */
#pragma once

#define ORDER_TYPE "type Order = { id: int, country: string, price: float, ts: timestamp }\n"
#define ORDERS ORDER_TYPE "source orders: Order = fromFile(\"orders.csv\", csv())\n"
#define TIMED_ORDERS ORDER_TYPE "source orders: Order = fromFile(\"orders.csv\", csv()) |> eventTime(.ts)\n"
#define CLICKS "source clicks: { user: int, ts: timestamp } = fromKafka(\"localhost:9092\", \"clicks\", json())\n"
