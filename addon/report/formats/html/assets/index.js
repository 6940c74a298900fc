// The index page: one card per level, worst first.

function levelCard({ name, state, headline, details, subtitle, caution }) {
  // A broken level's folder may still hold an earlier report, which must not pass for this one.
  const title = state === "broken" ? name : element("a", { href: `./${encodeURIComponent(name)}/report.html` }, name);
  return element(
    "section",
    { className: `verdict level ${caution ? "warning" : state}` },
    element("h2", {}, title, element("span", {}, headline)),
    element("p", { className: "masthead" }, subtitle),
    element("ul", {}, ...details.map((detail) => element("li", {}, detail))),
  );
}

byId("plain").remove();
byId("levels").append(...pageData().map(levelCard));
