// A reporter for `node --test` that gives only the totals, in the form that the project's other tests end with.

/**
 * @param {AsyncIterable<import("node:test/reporters").TestEvent>} events
 * @returns {AsyncGenerator<string>}
 */
export default async function* tally(events) {
  let passed = 0;
  let failed = 0;
  for await (const { type, data } of events) {
    if (type === "test:fail") ++failed;
    if (type === "test:pass" && !data.skip && data.details.type !== "suite") ++passed;
  }
  yield `${passed} passed, ${failed} failed\n`;
}
