// Checks for the values of `settings.json`. By hand, as a schema library would slow every command.
import { isObject } from '../../record/resource';
import { Refusal } from '../../system/errors';
import { unknownName } from '../../system/nearest';

export class SettingError extends Refusal {}

export function entries(what: string, value: unknown): [string, unknown][] {
  if (isObject(value)) return Object.entries(value);
  throw new SettingError(`Expected an object, as {…}, for ${what}.`);
}

export function withKeys<K extends string>(
  what: string,
  value: unknown,
  keys: readonly K[],
): Partial<Record<K, unknown>> {
  for (const [key] of entries(what, value)) choice(`key of ${what}`, key, keys);
  return value as Partial<Record<K, unknown>>;
}

export function choice<T extends string>(kind: string, value: unknown, choices: readonly T[]): T {
  const chosen = choices.find((each) => each === value);
  if (chosen !== undefined) return chosen;
  throw new SettingError(unknownName(kind, String(value), choices));
}

export function flag(what: string, value: unknown): boolean {
  if (typeof value === 'boolean') return value;
  throw new SettingError(`Expected true or false for ${what}.`);
}

export function words(what: string, value: unknown): string {
  if (typeof value === 'string' && value.length <= 500) return value;
  throw new SettingError(`Expected text of at most 500 characters for ${what}.`);
}

export function list<T>(what: string, value: unknown, read: (item: unknown) => T): T[] {
  if (Array.isArray(value)) return value.map(read);
  throw new SettingError(`Expected a list, as […], for ${what}.`);
}

export function wholeNumber(what: string, value: unknown): number {
  if (typeof value === 'number' && Number.isInteger(value) && value > 0) return value;
  throw new SettingError(`Expected a whole number above 0 for ${what}.`);
}

export function identifier(what: string, value: unknown): string {
  if (typeof value === 'string' && /^[a-z][a-z0-9-]{0,39}$/.test(value)) return value;
  throw new SettingError(
    `${JSON.stringify(value)} cannot be ${what}: use a lower-case letter, then letters, digits or "-".`,
  );
}
