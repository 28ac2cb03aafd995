// The lines of a card, as its definition holds them.

/** A list of lines for each card, with a title if there are several. None for a hyperplane or boxes. */
export function cardsOf({ rule, classes }) {
  if (rule.additive) return [{ lines: rule.additive.lines }];
  if (rule.scorecard) return [{ lines: rule.scorecard.tally.items }];
  return rule.per_class?.cards.map((card, index) => ({ title: classes[index], lines: card.tally.items })) ?? [];
}

/** A line's condition or its ladder. */
export const testOf = (line) => line.condition ?? line.test.condition ?? line.test.ladder;
export const featuresOf = (test) => test.terms?.map((term) => term.feature) ?? [test.feature];
export const rungsOf = (ladder) =>
  Array.from({ length: ladder.rungs }, (_, rung) => ladder.from + (rung + 1) * ladder.step);

/** How often a test on one column counts. `cell` is a number, a level's index, or null for a missing value. */
export function timesMet(test, field, cell) {
  const isSpecial = field.special_values?.includes(cell);
  const amount = field.ranks?.[cell] ?? cell;
  if (test.rungs) {
    if (cell === null) return test.if_missing;
    if (isSpecial) return test.if_special?.find((special) => special.value === cell)?.count ?? 0;
    return rungsOf(test).filter((rung) => (test.step > 0 ? amount >= rung : amount <= rung)).length;
  }
  if (cell === null) return Number(test.type === "missing" || Boolean(test.or_missing));
  if (test.type === "one_of") return Number(test.levels.includes(cell));
  if (test.type === "special") return Number(test.value === cell);
  if (test.type === "missing") return 0;
  if (isSpecial) return Number(Boolean(test.or_special?.includes(cell)));
  return Number(test.terms[0].coefficient * amount >= test.threshold === (test.comparison === "at_least"));
}
