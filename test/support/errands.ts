import { counted, takes } from "./instance.ts";

const text = (description: string) => ({ type: "string", description });

/** A few unrelated skills with parameters, each of which keeps its calls. */
export function errands() {
  const tides = counted({
    name: "tide-table",
    description: "Gives the times of high tide at a harbour.",
    effects: "read",
    input_schema: takes({ harbour: text("The harbour's name, e.g. Plymouth") }),
    run: ({ harbour }) => ({ harbour, high_tide: "14:05" }),
  });
  const seeds = counted({
    name: "price-seeds",
    description: "Quotes the price of seed packets.",
    examples: ["查询种子的价格"],
    effects: "read",
    input_schema: takes(
      {
        plant: text("The plant"),
        packets: { type: "integer", description: "How many" },
        coupon: text("A coupon code"),
      },
      ["plant", "packets"],
    ),
    output_schema: takes({ quote_id: "string", euros: "number" }),
    run: ({ packets }) => ({ quote_id: "Q7", euros: 3 * Number(packets) }),
  });
  const shipping = counted({
    name: "estimate-shipping",
    description: "Estimates the shipping days for a parcel.",
    effects: "read",
    input_schema: takes({ quote_id: text("The quote") }),
    run: () => ({ days: 4 }),
  });
  return {
    define: [tides.skill, seeds.skill, shipping.skill],
    calls: { tides: tides.calls, seeds: seeds.calls, shipping: shipping.calls },
  };
}
