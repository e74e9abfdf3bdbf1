// What the host may call. The built-in backend's manifest gives each script its class.

/** Scripts that need to know of listeners and closed shadow trees. */
const EXPLORING = { "page.look": look, "page.find": find };
const SCRIPTS = {
  ...EXPLORING,
  "page.pulse": pulse,
  "page.text": readText,
  "page.locate": locate,
  "page.through": through,
  "page.check": checkField,
  "page.reveal": reveal,
  "page.turn": turnPages,
  "page.fill": fill,
  "page.commit": commit,
  "page.focus": focus,
  "page.list": pressList,
  "page.paste": paste,
  "page.select": selectText,
  "host.secret": enterSecret,
  __proto__: null,
};
/** A page can add a listener without changing anything else. */
const EXPLORE_AGAIN_MS = 2000;
let exploredAt = 0;

globalThis.agentScripts = {
  /** May answer "discover", unless `isFinal`, for the host to call the functions below. */
  run(name, given, isFinal) {
    listen();
    arm();
    noteMutations(observer.takeRecords());
    watch.drivenUntil = performance.now() + GUARD_MS;
    if (openList && openList !== focusedElement()) openList = undefined;
    const mayAsk = name in EXPLORING && !isFinal;
    watch.isUnexplored ||= performance.now() - exploredAt > EXPLORE_AGAIN_MS;
    if (mayAsk && watch.isUnexplored) return "discover";
    const answer = SCRIPTS[name](given);
    return mayAsk && suspects.length ? "discover" : JSON.stringify(answer);
  },
  element: (id) => targetOf(id)?.node,
  unexplored() {
    const was = watch.isUnexplored;
    [watch.isUnexplored, exploredAt] = [false, performance.now()];
    return was ? document : undefined;
  },
  takeSuspects: () => (suspects.length ? suspects.splice(0) : undefined),
  addListening(nodes) {
    for (const node of nodes) listening.add(node);
  },
  addRoots(roots) {
    for (const root of roots) closedRoots.set(root.host, root);
    watch.isUnexplored = true;
  },
};

observe(document);
listen();
arm();
