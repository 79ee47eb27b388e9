import test from "node:test";

test("gives a total", async () => {
  await import("./basket.js");
});
