// Timers would do, but browsers hold nested ones back by 4 ms, and by a second in a hidden tab.
const { setImmediate } = globalThis as { setImmediate?: (callback: () => void) => void };

/** Lets timers, input and drawing have their turn. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    if (setImmediate) {
      setImmediate(resolve);
      return;
    }
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
