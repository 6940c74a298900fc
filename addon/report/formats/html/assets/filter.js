// What a table's filter matches: all of its words, and its "phrases in quotes" as whole words.
//
// A phrase that is a name does not match inside a longer name: "Guard" finds neither Guard 2 nor Gate Guard.

// Two quotes in a phrase stand for one. Phones type curly ones.
const TERM = /"((?:[^"]|"")*)"?|[“”]([^“”]*)[“”]?|\S+/g;
const WORD_OR_SIGN = /[\p{L}\p{N}_]+|[^]/gu;
const MOST_NAME_PIECES = 30;

const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

/** For each term of a filter, a test of a cell's text. `names` are the level's. Both are in lower case. */
function filterTests(filter, names) {
  const text = filter.trim().toLowerCase();
  // Guard 1 means him, and not every guard with a 1 somewhere in the row.
  if (/\s/.test(text) && names.has(text)) return [phraseTest(text, names)];
  return [...text.matchAll(TERM)].flatMap(([word, straight, curly]) => {
    const phrase = straight?.replaceAll('""', '"') ?? curly;
    if (phrase === undefined) return (cell) => cell.includes(word);
    return phrase ? phraseTest(phrase, names) : [];
  });
}

/** The filter with a name added to it, or taken out if it is there. */
function withNameToggled(filter, name) {
  const terms = filter.trim().toLowerCase() === name.toLowerCase() ? [quoted(name)] : (filter.match(TERM) ?? []);
  const others = terms.filter((term) => term.toLowerCase() !== quoted(name).toLowerCase());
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
