// The report's tables: their rows, their columns, and which spotlight a row gets.

const textColumn = (title, width, text, mark) => ({ title, width, text: (row) => text(row) ?? "", mark });
const numberColumn = (title, width, value, format) => ({ title, width, value, text: (row) => format(value(row)) });
/** As wide as its longest text needs, within reason. */
const fittedColumn = (title, rows, text) => {
  const longest = rows.slice(0, 5000).reduce((most, row) => Math.max(most, text(row).length), title.length);
  return textColumn(title, Math.min(0.3 + 0.135 * longest, 2.3), text);
};

const withNames = (column) => ({ ...column, hasNames: true });
const pairKey = (row) => [row.observer, row.sense, row.target];

/** A sign as well as a colour, for readers who cannot tell red from green. */
const sign = (state) => element("i", { className: `sign ${state}`, ariaHidden: true });
const senseMark = (row) => swatch(row.detected === false ? "transparent" : `var(--${row.kind})`, "dot");

function sectionsOf({ report, clock, ground }, tables, analyses, spotlights) {
  const sections = [
    changesSection(report),
    rulesSection(report),
    report.frames.count > 1 && timelineSection(tables.timeline, report.frames, clock),
    detectionsSection(tables.detections, report.frames),
    routesSection(report),
    difficultySection(report),
    movesSection(report),
    scheduleSection(report),
    ...analyses.map((analysis) => analysisSection(analysis, ground.movingAt && `As in frame ${clock.first}.`)),
    markersSection(tables.markers, report),
    intakeSection(tables.intake),
    warningsSection(report),
  ];
  return sections.filter((section) => section?.rows?.length).map((section) => {
    return { ...section, spotlightOf: (row) => ({ ...section.spotlight(spotlights, row), table: section.id }) };
  });
}

function changesSection({ changes, baseline }) {
  const states = { opened: "failed", broke: "warning" };
  const state = (row) => (row.change === "opened" && row.over_limit === false ? "warning" : (states[row.change] ?? "neutral"));
  const rules = baseline?.rules.map(({ change, name }) => ({ change, message: `The rule "${name}" was ${change}.` }));
  return {
    id: "changes",
    key: (row) => [row.change, ...(row.observer ? pairKey(row) : [row.message])],
    title: "Since the baseline",
    rows: baseline && [...changes, ...baseline.lanes, ...baseline.routes, ...baseline.times, ...baseline.markers, ...rules],
    spotlight: (spotlights, row) => spotlights.change(row),
    columns: [
      textColumn("Change", 1, (row) => words(row.change), (row) => sign(state(row))),
      textColumn("What happened", 4.5, (row) => row.message),
    ],
  };
}

function rulesSection({ rules }) {
  const results = { holds: ["Holds", "passed"], fails: ["Failed", "failed"], unchecked: ["Not checked", "unknown"] };
  const width = rules.some((row) => row.outcome === "unchecked") ? 1.7 : 1.05;
  return {
    id: "rules",
    key: (row) => [row.name],
    title: "Rules",
    rows: rules.toSorted((a, b) => a.passed - b.passed),
    spotlight: (spotlights, row) => spotlights.rule(row),
    columns: [
      textColumn("Result", width, (row) => results[row.outcome][0], (row) => sign(results[row.outcome][1])),
      textColumn("Rule", 2.2, (row) => row.name),
      textColumn("Why", 4, (row) => row.message),
    ],
  };
}

function timelineSection(rows, { first, last, step, count }, clock) {
  const along = (frame) => `${(100 * (Math.min(frame, last + step) - first)) / (count * step)}%`;
  const share = ({ frames }) => frames.reduce((sum, [from, to]) => sum + (to - from) / step + 1, 0) / count;
  const draw = (row) => {
    const bars = row.frames.map(([from, to]) => {
      const bar = element("i");
      Object.assign(bar.style, { left: along(from), width: along(first + to - from + step) });
      return bar;
    });
    const chart = element("div", { className: "spans", role: "img", ariaLabel: spansOf(row) }, ...bars);
    chart.style.setProperty("--colour", `var(--${row.kind})`);
    return chart;
  };
  clock.addEventListener("change", () => byId("timeline")?.style.setProperty("--now", along(clock.frame)));
  return {
    id: "timeline",
    key: pairKey,
    title: "Who is detected when",
    rows: rows.toSorted((a, b) => collator.compare(a.target, b.target)),
    spotlight: (spotlights, row) => spotlights.timeline(row),
    columns: [
      withNames(fittedColumn("Target", rows, (row) => row.target)),
      withNames(fittedColumn("Observer", rows, (row) => row.observer)),
      textColumn("Sense", 1.3, (row) => row.sense, senseMark),
      { title: `Frames ${first} to ${last}`, width: 3.3, text: spansOf, value: (row) => row.frames[0][0], draw },
      numberColumn("Time", 0.9, share, percent),
    ],
  };
}

function detectionsSection(rows, frames) {
  const hasMarginal = rows.some((row) => row.marginal);
  return {
    id: "detections",
    key: pairKey,
    title: frames.count > 1 ? `Detections in frame ${frames.first}` : "Detections",
    note: hasMarginal && "Marginal: within 5% of the hearing range, where an engine’s own path may decide otherwise.",
    rows: [...rows.filter((row) => row.detected), ...rows.filter((row) => !row.detected)],
    spotlight: (spotlights, row) => spotlights.detection(row),
    columns: [
      withNames(fittedColumn("Observer", rows, (row) => row.observer)),
      textColumn("Sense", 1.4, (row) => row.sense, senseMark),
      withNames(fittedColumn("Target", rows, (row) => row.target)),
      fittedColumn("Result", rows, outcomeOf),
      numberColumn("Straight", 1.2, (row) => row.distance, metres),
      numberColumn("Walked", 1.2, (row) => row.path_length, metres),
      numberColumn("Visible", 1.1, (row) => row.visibility, percent),
    ],
  };
}

function routesSection({ routes }) {
  const result = (row) => `${words(row.status)}. ${routeRemark(row)}`.trim();
  const draw = (row) => {
    const mark = sign(row.status === "complete" ? "passed" : "warning");
    return element("span", {}, mark, row.name, " ", element("small", {}, result(row)));
  };
  const exposed = (row) => (row.exposed_length ? `${metres(row.exposed_length)}, ${seconds(row.exposed_seconds)}` : "");
  return {
    id: "routes",
    key: (row) => [row.name],
    title: "Routes",
    rows: routes,
    spotlight: (spotlights, row) => spotlights.route(row),
    columns: [
      { title: "Route", width: 4.6, text: (row) => `${row.name}: ${result(row)}`, draw },
      numberColumn("Straight", 1.1, (row) => row.straight_length, metres),
      numberColumn("Walked", 1.1, (row) => row.length, metres),
      numberColumn("Time", 0.9, (row) => row.seconds, seconds),
      { title: "Exposed", width: 1.6, value: (row) => row.exposed_length, text: exposed },
    ],
  };
}

function difficultySection({ routes }) {
  const draw = (row) => {
    const mark = sign(row.schedule ? "passed" : "warning");
    return element("span", {}, mark, row.name, " ", element("small", {}, remark(row)));
  };
  const remark = (row) => `${row.schedule ? "" : "No safe way was found. "}${difficultyRemark(row)}`;
  return {
    id: "difficulty",
    key: (row) => [row.name],
    title: "How hard is it?",
    note: "Slack is how late the whole schedule can run. Start times is the share of the baked frames in which one can set out.",
    rows: routes.filter((route) => route.schedule || route.least_seen),
    spotlight: (spotlights, row) => spotlights.difficulty(row),
    columns: [
      { title: "Route", width: 4.6, text: (row) => `${row.name}: ${remark(row)}`, draw },
      { title: "Slack", width: 1.5, value: (row) => row.schedule && (row.slack ?? Number.MAX_VALUE), text: slackOf },
      numberColumn("Nearest guard", 1.8, (row) => row.nearest_guard, metres),
      numberColumn("Start times", 1.6, (row) => row.start_share, percent),
    ],
  };
}

function movesSection({ routes }) {
  return {
    id: "moves",
    key: (row) => [row.route.name, row.kind, coordinates(row.from)],
    title: "Moves on routes",
    rows: routes.flatMap((route) => (route.moves ?? []).map((move) => ({ route, ...move }))),
    spotlight: (spotlights, row) => spotlights.move(row),
    columns: [
      withNames(textColumn("Route", 2, (row) => row.route.name)),
      textColumn("Move", 1.1, (row) => words(row.kind), (row) => swatch(`var(--${row.kind})`, "line")),
      textColumn("From", 1.9, (row) => coordinates(row.from)),
      textColumn("To", 1.9, (row) => coordinates(row.to)),
      numberColumn("Size", 0.9, (row) => row.size, metres),
    ],
  };
}

function scheduleSection({ routes }) {
  return {
    id: "schedules",
    key: (row) => [row.route.name, seconds(row.start)],
    title: "Stealth schedules",
    rows: routes.filter((route) => route.schedule).flatMap(legsOf),
    spotlight: (spotlights, row) => spotlights.leg(row),
    columns: [
      withNames(textColumn("Route", 2, (row) => row.route.name)),
      textColumn("Step", 3.5, legRemark),
      numberColumn("Starts at", 1, (row) => row.start, seconds),
      numberColumn("Takes", 1, (row) => row.seconds, seconds),
    ],
  };
}

/** Any table that an analysis gives: see `Section` in the core. */
function analysisSection({ id, title, note, columns, rows }, when) {
  const amounts = { metres, seconds, square_metres: squareMetres };
  const column = ({ title, unit }, at) => {
    const cell = (row) => row.cells[at];
    if (unit in amounts) return numberColumn(title, 1, cell, amounts[unit]);
    return withNames(textColumn(title, 2, (row) => (unit === "point" ? cell(row) && coordinates(cell(row)) : cell(row))));
  };
  // A row's words, and if others have the same, its place too.
  const wordsOf = (row) => row.cells.filter((cell) => typeof cell === "string");
  const areDistinct = new Set(rows.map((row) => JSON.stringify(wordsOf(row)))).size === rows.length;
  return {
    id,
    key: (row) => [...wordsOf(row), ...((!areDistinct && row.ends?.map(coordinates)) || [])],
    title,
    note: [note, when].filter(Boolean).join(" "),
    rows,
    spotlight: (spotlights, row) => spotlights.analysis(row),
    columns: columns.map(column),
  };
}

function markersSection(markers, { exposure, frames }) {
  const areas = new Map(exposure?.observers.map((entry) => [entry.name, entry]));
  const area = (field) => (row) => (row.role === "observer" && areas.get(row.name)?.[field]) || null;
  const floor = [numberColumn("Sees", 1.1, area("stand_area"), squareMetres), numberColumn("Hears", 1.1, area("heard_area"), squareMetres)];
  return {
    id: "markers",
    key: (row) => [row.name],
    title: "Markers",
    note: [
      areas.size && "Pick an observer to limit the map to it.",
      frames.count > 1 && `Settings are those of frame ${frames.first}${areas.size ? ", and areas of all frames together" : ""}.`,
    ].filter(Boolean).join(" "),
    rows: markers.toSorted((a, b) => (b.role === "observer") - (a.role === "observer")),
    spotlight: (spotlights, row) => spotlights.marker(row.name, row),
    columns: [
      textColumn("Name", 1.8, (row) => row.name),
      textColumn("Role", 1.1, (row) => words(row.role)),
      textColumn("Settings", 3.3, markerRemark),
      ...(areas.size ? floor : []),
    ],
  };
}

function intakeSection(rows) {
  const blocks = (flag) => (flag ? "Blocks" : "Ignored");
  return {
    id: "intake",
    key: (row) => [row.object, row.why],
    title: "Intake",
    note: "How each object was counted, and by which rule. The exceptions come first.",
    rows: [...rows.filter((row) => row.why !== "default"), ...rows.filter((row) => row.why === "default")],
    spotlight: (spotlights, row) => spotlights.object(row),
    columns: [
      textColumn("Object", 2.4, (row) => row.object),
      textColumn("Sight", 1, (row) => blocks(row.blocks_sight)),
      textColumn("Movement", 1.2, (row) => blocks(row.blocks_movement)),
      textColumn("Why", 3, (row) => row.why),
    ],
  };
}

function warningsSection({ warnings }) {
  return {
    id: "warnings",
    key: (row) => [row.code, row.object],
    title: "Warnings",
    rows: warnings,
    spotlight: (spotlights, row) => spotlights.object(row),
    columns: [
      textColumn("Kind", 1.7, (row) => words(row.code), () => sign("warning")),
      withNames(textColumn("Object", 1.4, (row) => row.object)),
      textColumn("Message", 4, (row) => row.message),
    ],
  };
}
