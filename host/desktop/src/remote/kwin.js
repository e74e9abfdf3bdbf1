// KWin runs this once for each question, with the call that the host appends.
function answer(caller, number, order) {
  const area = (it) => [it.x, it.y, it.width, it.height];
  const all = workspace.stackingOrder.filter((it) => !it.deleted && !it.outline);
  const named = all.find((it) => String(it.internalId) === order.window);
  if (named) {
    const deeds = {
      activate: () => {
        named.minimized = false;
        workspace.activeWindow = named;
        workspace.raiseWindow(named);
      },
      close: () => named.closeWindow(),
      maximize: () => named.setMaximize(true, true),
      restore: () => named.setMaximize(false, false),
      minimize: () => {
        named.minimized = true;
      },
    };
    deeds[order.deed]();
  }
  const isHere = (it) =>
    (it.onAllDesktops || it.desktops.some((own) => own.id === workspace.currentDesktop.id)) &&
    (it.activities.length === 0 || it.activities.includes(workspace.currentActivity));
  const windows = all.map((it) => ({
    id: String(it.internalId),
    title: it.captionNormal || it.caption,
    pid: Math.max(it.pid, 0),
    classes: [it.desktopFileName, it.resourceClass].filter(Boolean),
    client: area(it.clientGeometry),
    frame: area(it.frameGeometry),
    active: it.active,
    hidden: Boolean(it.minimized || it.hidden) || !isHere(it),
    popup: it.popupWindow,
    dialog: it.dialog || (it.transient && it.normalWindow),
    normal: it.normalWindow || it.utility,
  }));
  const screens = (workspace.screenOrder || workspace.screens).map((it) => area(it.geometry));
  const pointer = [workspace.cursorPos.x, workspace.cursorPos.y];
  const scene = JSON.stringify({ windows, screens, pointer });
  callDBus(caller, `/answer/${number}`, "agent.Scene", "Tell", scene);
}
