import fc from "fast-check";
import { expect, test } from "vitest";
import { type MessageBatch, ReliableChannel } from "./link.js";

function end() {
  return {
    link: new ReliableChannel(),
    sent: [] as string[],
    got: [] as string[],
    posted: [] as MessageBatch[],
  };
}

test("each message arrives once and in order, whatever is lost, repeated or late", () => {
  const event = fc.tuple(fc.boolean(), fc.constantFrom("send", "seal", "deliver"), fc.nat(5000));
  fc.assert(
    fc.property(fc.array(event, { maxLength: 200, size: "max" }), (events) => {
      const [left, right] = [end(), end()];
      let now = 0;
      const act = (isLeft: boolean, targetFunction: string, amount: number) => {
        const [one, other] = isLeft ? [left, right] : [right, left];
        if (targetFunction === "send") {
          one.sent.push(`${one.sent.length}`);
          one.link.send(Buffer.from(one.sent.at(-1) as string));
        } else if (targetFunction === "seal") {
          now += amount;
          const batch = one.link.seal(now);
          if (batch) one.posted.unshift(batch);
        } else {
          const batch = one.posted[amount % one.posted.length];
          if (batch) other.got.push(...other.link.open(batch).map(String));
        }
      };
      for (const [isLeft, targetFunction, amount] of events) act(isLeft, targetFunction, amount);
      // The server behaves again.
      for (const isLeft of [true, false, true, false]) {
        act(isLeft, "seal", 60_000);
        act(isLeft, "deliver", 0);
      }
      expect([left.got, right.got]).toEqual([right.sent, left.sent]);
      expect([left.link.isDrained, right.link.isDrained]).toEqual([true, true]);
    }),
    { seed: 1 },
  );
});
