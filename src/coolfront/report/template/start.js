// One part at a time, so that the verdict can be read while the plots are drawn.
async function showReport(given) {
  useContent(given);
  delete document.body.dataset.drawn;
  const parts = [
    ["#front", drawFront],
    ["#details", showOpenRun],
    ["#runs", setUpRunTable],
    ["#what-if", (section) => setUpWhatIf(section, content.what_if)],
    ["#matters .effects", (parent) => showEffects(parent, content.effects)],
    ["#matters:has(.plots)", (section) => setUpMaps(section, content.maps)],
    ["#trust .plots", drawTrackRecord],
    ["#trust .growth", (parent) => drawGrowth(parent, content.growth)],
    ["#report", cutWideTables],
  ];
  for (const [selector, fill] of parts) {
    await new Promise((resolve) => setTimeout(resolve));
    if (content !== given) return; // a newer report has taken its place
    if (document.querySelector(selector)) fill(document.querySelector(selector));
  }
  document.body.dataset.drawn = "";
}
