// Which differences between two snapshots would break a user. All others are additions.
const LITERAL = /^(".*"|true|false|-?\d+)$/;

/** By heading, then by the words before a line's colon: the alternatives after it. */
function parse(text) {
  const sections = new Map();
  let facts;
  for (const line of text.split("\n").filter((it) => /^\s*[^#\s]/.test(it))) {
    if (line.startsWith(" ")) {
      const [key, ...rest] = line.trim().split(": ");
      facts.set(key, rest.join(": ").split(" | "));
    } else {
      facts = new Map();
      sections.set(line, facts);
    }
  }
  return sections;
}

/** What is taken may widen. What is given may narrow, and a list of literals may grow. */
function keeps(key, before, now) {
  if (key.endsWith(" at most")) return Number(now[0]) >= Number(before[0]);
  if (key.endsWith(" at least")) return Number(now[0]) <= Number(before[0]);
  if (!key.startsWith("gives ")) return before.every((one) => now.includes(one));
  const literals = before.filter((one) => LITERAL.test(one));
  const isAllowed = (one) => before.includes(one) || (literals.length > 0 && LITERAL.test(one));
  return literals.every((one) => now.includes(one)) && now.every(isAllowed);
}

/** A new argument that has to be given, or a new bound on an old one. */
function isNewDemand(key, now, promised) {
  if (!key.startsWith("takes ")) return false;
  const [, path, detail] = /^takes (\S+) ?(.*)$/.exec(key);
  if (detail) return detail.startsWith("at ") && promised.has(`takes ${path}`);
  const parent = /^(.*)\.[^.]*$/.exec(path)?.[1];
  const isField = !/(\[\]|\*)$/.test(path);
  return isField && !now.includes("absent") && (!parent || promised.has(`takes ${parent}`));
}

export function getBreaks(snapshot, present) {
  const sections = parse(present);
  return [...parse(snapshot)].flatMap(([heading, promised]) => {
    const facts = sections.get(heading);
    if (!facts) return `${heading} is gone.`;
    const lost = [...promised].flatMap(([key, before]) => {
      const now = facts.get(key);
      if (!now) return / at (most|least)$/.test(key) ? [] : `${key} is gone`;
      if (keeps(key, before, now)) return [];
      return `${key} was ${before.join(" | ")}, and is ${now.join(" | ")}`;
    });
    const demanded = [...facts].filter(([key, now]) => {
      return !promised.has(key) && isNewDemand(key, now, promised);
    });
    const faults = [...lost, ...demanded.map(([key]) => `${key} is a new demand`)];
    return faults.map((fault) => `${heading}: ${fault}.`);
  });
}
