// Counts the short timers and the frames that an input has asked for, such as a search's delay.
(() => {
  const LONGEST_MS = 600;
  const MOST_IN_A_CHAIN = 3;
  const UNCAUSED =
    /^(message|load|error|progress|readystatechange|(mouse|pointer)(move|out|leave))/;
  const { apply } = Reflect;
  const [Signal, send] = [CustomEvent, dispatchEvent.bind(window)];
  const pending = new Set();
  let chain = 0;

  const tell = () => send(new Signal("agent-timers", { detail: pending.size }));
  const isCaused = () =>
    chain ? chain < MOST_IN_A_CHAIN : window.event?.isTrusted && !UNCAUSED.test(window.event.type);

  for (const [start, cancel] of [
    ["setTimeout", "clearTimeout"],
    ["requestAnimationFrame", "cancelAnimationFrame"],
  ]) {
    const end = (id) => pending.delete(start + id) && tell();
    window[start] = new Proxy(window[start], {
      apply(original, self, given) {
        const [work, delay, ...rest] = given;
        if (typeof work !== "function" || delay > LONGEST_MS || !isCaused()) {
          return apply(original, self, given);
        }
        const depth = chain + 1;
        const counted = function (...passed) {
          chain = depth;
          try {
            return apply(work, this, passed);
          } finally {
            chain = 0;
            end(id);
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
