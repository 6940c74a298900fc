// The top of the page: what failed, and the level in a few figures.

const MOST_FAILURES_LISTED = 5;

function showFailures(report, spotlights, select) {
  const rules = report.rules.filter((rule) => !rule.passed);
  const opened = report.changes.filter(({ change }) => change === "opened");
  const failures = [
    ...rules.map((row) => ({ title: row.name, row, spotlight: () => spotlights.rule(row) })),
    ...opened.map((row) => ({ title: "Opened since the baseline", row, spotlight: () => spotlights.change(row) })),
  ];
  const items = failures.slice(0, MOST_FAILURES_LISTED).map(({ title, row, spotlight }) => {
    const show = row.witness && element("button", { onclick: () => select(spotlight()) }, "Show on map");
    return element("li", {}, sign("failed"), element("p", {}, element("b", {}, title), row.message), show);
  });
  const rest = failures.length - items.length;
  const more = rest ? [element("li", {}, sign("neutral"), element("a", { href: "#tables" }, `and ${whole(rest)} more`))] : [];
  byId("failures").append(...items, ...more);
  byId("notes").append(...(report.baseline?.notes ?? []).map((note) => element("p", {}, sign("warning"), note)));
}

function showFigures({ report, actors }) {
  const figures = figuresOf(report, actors).filter(Boolean).map(([value, label, section]) => {
    const name = section && byId(section) ? element("a", { href: `#${section}` }, label) : label;
    return element("div", {}, element("dt", {}, name), element("dd", {}, value));
  });
  byId("figures").append(...figures);
}

/** Each figure's value, label and table; or something false if it does not apply. */
function figuresOf({ exposure, routes, sightlines, warnings, baseline, navmesh, frames }, { lines, targets, observers }) {
  const outOf = (count, total) => `${whole(count)} of ${whole(total)}`;
  const detected = new Set(lines.map((row) => row.target)).size;
  const complete = routes.filter((route) => route.status === "complete").length;
  const floor = observers.size && exposure?.floor_area;
  return [
    observers.size && targets.size && [outOf(detected, targets.size), "targets detected", frames.count > 1 ? "timeline" : "detections"],
    floor && [percent(exposure.stand.seen_area / floor), `of ${squareMetres(floor)} seen standing`],
    floor && [percent(exposure.crouch.seen_area / floor), "seen even crouched"],
    !floor && navmesh && [squareMetres(navmesh.area), `of navmesh in ${plural(navmesh.islands, "island")}`],
    baseline?.floor?.exposed_area && [squareMetres(baseline.floor.exposed_area), "more exposed than before"],
    baseline?.floor?.hidden_area && [squareMetres(baseline.floor.hidden_area), "more hidden than before"],
    routes.length && [outOf(complete, routes.length), "routes complete", "routes"],
    sightlines.length && [metres(sightlines[0].length), "longest sightline", "sightlines"],
    warnings.length && [whole(warnings.length), warnings.length === 1 ? "warning" : "warnings", "warnings"],
  ];
}
