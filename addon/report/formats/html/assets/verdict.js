// The top of the page: what failed, and the level in a few figures.

const MOST_FAILURES_LISTED = 5;
const MOST_CAUTIONS_LISTED = 3;

/** Lists what failed and what else the headline mentions: see `Reason` in verdict.py. */
function showReasons({ report, failures, cautions }, tables, select) {
  const rowsOf = {
    rule: ["rules", report.rules],
    unchecked: ["rules", report.rules],
    line: ["changes", report.changes],
    lane: ["changes", report.baseline?.lanes],
    route: ["routes", report.routes],
    warning: ["warnings", report.warnings],
  };
  const listed = (reasons, most, state) => {
    const items = reasons.slice(0, most).map(({ kind, title, message, row }) => {
      const [id, rows] = rowsOf[kind] ?? [];
      const table = tables.find((own) => own.id === id);
      const spotlight = table?.spotlightOf(rows[row]);
      const hasPlace = spotlight?.points ?? spotlight?.markers ?? spotlight?.now?.().points;
      const onclick = () => {
        table.reveal(rows[row]);
        select(spotlight);
      };
      const show = hasPlace && element("button", { onclick }, "Show on map");
      const heading = element("b", {}, ["line", "lane", "removed_rule"].includes(kind) ? `${title} since the baseline` : title);
      return element("li", {}, sign(kind.endsWith("checked") ? "unknown" : state), element("p", {}, heading, message), show);
    });
    const rest = reasons.length - items.length;
    const href = `#${rowsOf[reasons[most]?.kind]?.[0] ?? tables[0]?.id}`;
    return rest ? [...items, element("li", {}, sign("neutral"), element("a", { href }, `and ${whole(rest)} more`))] : items;
  };
  byId("failures").append(...listed(failures, MOST_FAILURES_LISTED, "failed"), ...listed(cautions, MOST_CAUTIONS_LISTED, "warning"));
  if (report.playable?.guessed) byId("failures").append(guessNotice());
  byId("notes").append(...(report.baseline?.notes ?? []).map((note) => element("p", {}, sign("warning"), note)));
}

function guessNotice() {
  const advice =
    "No marker, zone or route says where players start. The maps and sightlines leave out the hatched floor. " +
    "Press Add Player Start in Blender, or put a target in the config file, and bake again.";
  const text = element("p", {}, element("b", {}, "The playable floor is a guess"), advice);
  return element("li", { id: "guess" }, sign("warning"), text);
}

function showFigures({ report, actors }) {
  const figures = figuresOf(report, actors).filter(Boolean).map(([value, label, section]) => {
    const name = section && byId(section) ? element("a", { href: `#${section}` }, label) : label;
    return element("div", {}, element("dt", {}, name), element("dd", {}, value));
  });
  byId("figures").append(...figures);
}

/** Each figure's value, label and table; or something false if it does not apply. */
function figuresOf({ exposure, routes, sightlines, contacts, warnings, baseline, playable, navmesh, frames }, { lines, targets, observers }) {
  const outOf = (count, total) => `${whole(count)} of ${whole(total)}`;
  const detected = new Set(lines.map((row) => row.target)).size;
  const complete = routes.filter((route) => route.status === "complete").length;
  const contact = Math.min(...contacts.map((row) => row.seconds ?? Infinity));
  const ever = frames.count > 1 ? "ever " : "";
  const floor = observers.size && exposure?.floor_area;
  return [
    observers.size && targets.size && [outOf(detected, targets.size), `targets ${ever}detected`, frames.count > 1 ? "timeline" : "detections"],
    playable?.area && [squareMetres(playable.area), playable.guessed ? "playable, as a guess" : "playable"],
    floor && [percent(exposure.stand.seen_area / floor), `${ever}seen standing`],
    floor && [percent(exposure.crouch.seen_area / floor), frames.count > 1 ? "ever seen crouched" : "seen even crouched"],
    !floor && navmesh && [squareMetres(navmesh.area), `of navmesh in ${plural(navmesh.islands, "island")}`],
    baseline?.floor?.exposed_area && [squareMetres(baseline.floor.exposed_area), "more exposed than before"],
    baseline?.floor?.hidden_area && [squareMetres(baseline.floor.hidden_area), "more hidden than before"],
    routes.length && [outOf(complete, routes.length), "routes complete", "routes"],
    isFinite(contact) && [seconds(contact), "to first contact", "contacts"],
    sightlines.length && [metres(sightlines[0].length), "longest sightline", "sightlines"],
    warnings.length && [whole(warnings.length), warnings.length === 1 ? "warning" : "warnings", "warnings"],
  ];
}
