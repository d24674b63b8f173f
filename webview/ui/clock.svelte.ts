const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ['year', 365 * 86_400],
  ['month', 30 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
];
const format = new Intl.RelativeTimeFormat('en', { style: 'narrow' });

export const clock = $state({ now: Date.now() });
setInterval(() => (clock.now = Date.now()), 5000);

/** As in `5m ago`. What shows it is kept current. */
export function ago(time: string | null): string {
  const seconds = (Date.parse(time ?? '') - clock.now) / 1000;
  if (Number.isNaN(seconds)) return '';
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? format.format(Math.trunc(seconds / unit[1]), unit[0]) : 'just now';
}
