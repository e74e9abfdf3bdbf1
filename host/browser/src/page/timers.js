// Counts the short timers and the frames that an input has asked for, such as a search's delay.
(() => {
  const LONGEST_MS = 600;
  const MOST_IN_A_CHAIN = 3;
  /** Timers this quick draw an animation, which is awaited for as long as a timer. */
  const FRAME_MS = 34;
  const UNCAUSED =
    /^(message|load|error|progress|readystatechange|(mouse|pointer)(move|out|leave))/;
  const { apply } = Reflect;
  const [Signal, send] = [CustomEvent, dispatchEvent.bind(window)];
  const now = performance.now.bind(performance);
  const pending = new Set();
  /** How many timers led to the one that is running, and when the first was set. */
  let chain;

  const tell = () => send(new Signal("agent-timers", { detail: pending.size }));
  const isCaused = (delay) => {
    if (!chain) return window.event?.isTrusted && !UNCAUSED.test(window.event.type);
    return (
      chain.depth < MOST_IN_A_CHAIN || (!(delay > FRAME_MS) && now() - chain.since < LONGEST_MS)
    );
  };

  for (const [start, cancel] of [
    ["setTimeout", "clearTimeout"],
    ["setInterval", "clearInterval"],
    ["requestAnimationFrame", "cancelAnimationFrame"],
  ]) {
    const repeats = start === "setInterval";
    const end = (id) => pending.delete(start + id) && tell();
    window[start] = new Proxy(window[start], {
      apply(original, self, given) {
        const [work, delay, ...rest] = given;
        if (
          typeof work !== "function" ||
          delay > (repeats ? FRAME_MS : LONGEST_MS) ||
          !isCaused(delay)
        ) {
          return apply(original, self, given);
        }
        const own = { depth: (chain?.depth ?? 0) + 1, since: chain?.since ?? now() };
        const counted = function (...passed) {
          chain = pending.has(start + id) ? own : undefined;
          try {
            return apply(work, this, passed);
          } finally {
            chain = undefined;
            if (!repeats || now() - own.since > LONGEST_MS) end(id);
          }
        };
        const id = apply(original, self, [counted, delay, ...rest]);
        pending.add(start + id);
        tell();
        return id;
      },
    });
    window[cancel] = new Proxy(window[cancel], {
      apply(original, self, given) {
        end(given[0]);
        return apply(original, self, given);
      },
    });
  }
})();
