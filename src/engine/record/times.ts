import { Refusal } from '../system/errors';

/** What Vis writes, on the days that every month has. */
const AS_WRITTEN = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;
const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})/;
const MONTH_NAME = /^(?=.*\b\d{4}\b).*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const DAY = /(?<![\d:+])\d\d?(?![\d:])/;
const YEAR = /\b\d{4}\b/;
const ZONE = /\b(GMT|UTC|[ECMP][SD]T)\b|Z$|:\d\d( ?[ap]m)? ?[+-]\d| [+-]\d{4}$/i;
const CLOCK =
  /^(?:[T ,]+(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?(?: ?([ap])m)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?$/i;

/** A time as the record writes it. */
export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace('.000Z', 'Z');
}

/** The present, to the second. */
export function now(): string {
  return isoTime(Math.floor(Date.now() / 1000) * 1000);
}

/** A time as people type it. With no zone it is UTC, so that every clone reads it alike. */
export function parseTime(text: string): string | null {
  if (AS_WRITTEN.test(text)) return text;
  if (/^0+(\.0+)?$/.test(text)) return null;
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return isoTime(Number(text) * 1000);
  if (/^\d{12,13}$/.test(text)) return isoTime(Number(text));
  const time = MONTH_NAME.test(text) ? spelled(text) : numeric(text);
  if (Number.isNaN(time)) throw new Refusal(`"${text}" is not a date; write it as 2026-12-25`);
  return isoTime(time);
}

function spelled(text: string): number {
  // `Date.parse` takes February 30 for a day in March.
  const [month, day = '1', year] = [
    MONTH_NAME.exec(text)?.[1],
    DAY.exec(text)?.[0],
    YEAR.exec(text)?.[0],
  ];
  if (new Date(`${month} ${day} ${year} UTC`).getUTCDate() !== Number(day)) return NaN;
  return Date.parse(ZONE.test(text) ? text : `${text} UTC`);
}

function numeric(text: string): number {
  const date = dateOf(text);
  const clock = date && CLOCK.exec(text.slice(date.length));
  if (!clock) return NaN;
  const [, hours = '0', minutes = '00', seconds = '00', part = '', half, zone, past = '00'] = clock;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  const day = `${date.year}-${two(date.month)}-${two(date.day)}`;
  if (new Date(day).getUTCDate() !== date.day) return NaN;
  return Date.parse(
    `${day}T${two(hour)}:${minutes}:${seconds}${part}${zone ? `${zone}:${past}` : 'Z'}`,
  );
}

function dateOf(text: string): { year: string; month: number; day: number; length: number } | null {
  const [iso, year = '', month, day] = YEAR_FIRST.exec(text) ?? [];
  if (iso) return { year, month: Number(month), day: Number(day), length: iso.length };
  const [whole, first, , second, last = ''] = YEAR_LAST.exec(text) ?? [];
  if (!whole) return null;
  const [low = 0, high = 0] = [Number(first), Number(second)].sort((a, b) => a - b);
  if (high <= 12 && low !== high) {
    throw new Refusal(`"${text}" is ambiguous (day or month first?); write it as YYYY-MM-DD`);
  }
  return { year: last, month: low, day: high, length: whole.length };
}

function two(value: number): string {
  return String(value).padStart(2, '0');
}
