// The server appends this to a task's page, with a call that has the episode's settings.
function runEpisode({ seed, milliseconds, rewardPath }) {
  // The countdown would change every tree, and the plot of clicks every image.
  const style = document.createElement("style");
  style.textContent = "#reward-display, #click-canvas { display: none !important }";
  document.head.append(style);

  const endEpisode = core.endEpisode;
  core.endEpisode = (...verdict) => {
    endEpisode(...verdict);
    if (WOB_DONE_GLOBAL) {
      const body = JSON.stringify({ raw: WOB_RAW_REWARD_GLOBAL, reason: WOB_REWARD_REASON });
      fetch(rewardPath, { method: "POST", body, keepalive: true });
    }
  };

  // This runs after the task's own `onload`, which sets the page up.
  addEventListener("load", () => {
    Math.seedrandom(seed);
    core.EPISODE_MAX_TIME = milliseconds;
    core.startEpisodeReal();
  });
}
