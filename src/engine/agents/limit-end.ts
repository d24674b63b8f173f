const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const UNITS_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
const AT =
  /(?:resets?|try again)(?: at| on)? (?:(sun|mon|tue|wed|thu|fri|sat)[a-z]*,? (?:at )?)?(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,?(?: \d{4},?)?(?: at)? )?(\d{1,2})(?::(\d\d))?\s?([ap])m\b/;
const SPAN =
  /(\d+(?:\.\d+)?) ?(ms|d|h|m|s)(?:ays?|(?:ou)?rs?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z])/g;
const IN = new RegExp(
  `(?:resets?|try again|retry) (?:in|after) ((?:${SPAN.source}(?:[ ,]|and)*)+)`,
);
/** Vendors round the time that they name. */
const MARGIN_MS = 60_000;

/**
 * When a usage limit ends, if its message says so, as in "resets 5:40pm" or "try again in 2 hours".
 * The CLIs give local time. `now` is when the message came.
 */
export function limitEndOf(message: string, now: number): number | null {
  const text = message.toLowerCase();
  const spans = [...(IN.exec(text)?.[1] ?? '').matchAll(SPAN)];
  if (spans.length > 0) {
    return spans.reduce(
      (end, [, count, unit]) => end + Number(count) * (UNITS_MS[unit as 'd'] ?? 1),
      now,
    );
  }
  const [, weekday, month, day, hour, minute = '0', half] = AT.exec(text) ?? [];
  if (hour === undefined) return null;
  const end = new Date(now);
  if (month !== undefined && MONTHS.includes(month))
    end.setMonth(MONTHS.indexOf(month), Number(day));
  else if (weekday !== undefined)
    end.setDate(end.getDate() + ((WEEKDAYS.indexOf(weekday) - end.getDay() + 7) % 7));
  end.setHours((Number(hour) % 12) + (half === 'p' ? 12 : 0), Number(minute), 0, 0);
  if (end.getTime() + MARGIN_MS < now) {
    if (month === undefined) end.setDate(end.getDate() + (weekday === undefined ? 1 : 7));
    else end.setFullYear(end.getFullYear() + 1);
  }
  return end.getTime() + MARGIN_MS;
}
