// What a table's filter matches: all of its words, and its "phrases in quotes" as whole words.
//
// A phrase that is a name does not match inside a longer name: "Guard" finds neither Guard 2 nor Gate Guard.

// Two quotes in a phrase stand for one. Phones type curly ones.
const TERM = /"((?:[^"]|"")*)"?|[“”]([^“”]*)[“”]?|\S+/g;
const WORD_OR_SIGN = /[\p{L}\p{N}_]+|[^]/gu;
const MOST_NAME_PIECES = 30;

const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

/** A text as it is compared. Phones type curly apostrophes. */
const folded = (text) => text.toLowerCase().replace(/[‘’]/g, "'");

/** A filter's terms. Words that make up a name are put in quotes: Guard 1 is him, and not any guard with a 1 in the row. */
function termsOf(filter, names) {
  if (/\s/.test(filter.trim()) && names.has(folded(filter.trim()))) return [quoted(filter.trim())];
  const [found, terms] = [[...filter.matchAll(TERM)], []];
  while (found.length) {
    const upTo = (last) => found.slice(0, last + 1).map(([term]) => term).join(" ");
    const last = found.findLastIndex((_, at) => at && names.has(folded(upTo(at))));
    terms.push(last > 0 ? quoted(upTo(last)) : upTo(0));
    found.splice(0, Math.max(last, 0) + 1);
  }
  return terms;
}

/** For each term of a filter, a test of a cell's text. `names` are the level's. Both are `folded`. */
function filterTests(filter, names) {
  return termsOf(folded(filter), names).flatMap((term) => {
    const [[word, straight, curly]] = term.matchAll(TERM);
    const phrase = straight?.replaceAll('""', '"') ?? curly;
    if (phrase === undefined) return (cell) => cell.includes(word);
    return phrase ? phraseTest(phrase, names) : [];
  });
}

/** The filter with a name added to it, or taken out if it is there. */
function withNameToggled(filter, name, names) {
  const terms = termsOf(filter, names);
  const others = terms.filter((term) => folded(term) !== folded(quoted(name)));
  return (others.length < terms.length ? others : [...terms, quoted(name)]).join(" ");
}

function phraseTest(phrase, names) {
  const wanted = phrase.match(WORD_OR_SIGN);
  const isIn = (cell) => {
    const pieces = cell.match(WORD_OR_SIGN);
    const isInLongerName = (at) => {
      for (let from = Math.max(at - MOST_NAME_PIECES, 0); from <= at; from++) {
        for (let to = at + wanted.length; to <= Math.min(from + MOST_NAME_PIECES, pieces.length); to++) {
          if (to - from > wanted.length && names.has(pieces.slice(from, to).join(""))) return true;
        }
      }
      return false;
    };
    const startsAt = (at) => wanted.every((piece, index) => pieces[at + index] === piece);
    return pieces.some((_, at) => startsAt(at) && !(names.has(phrase) && isInLongerName(at)));
  };
  // A long table has few distinct cells.
  const known = new Map();
  return (cell) => cell.includes(phrase) && (known.has(cell) ? known : known.set(cell, isIn(cell))).get(cell);
}
