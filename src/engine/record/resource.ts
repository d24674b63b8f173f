export type Actor = 'user' | 'agent' | 'system';

export type Value = string | number | boolean | null | Value[] | { [key: string]: Value };

/** What a resource's header says. Times are ISO 8601. */
export interface Summary {
  readonly type: string;
  /** `null` for a file that has no number yet. */
  readonly n: number | null;
  /** `type/stem`: how other resources refer to this one. */
  readonly ref: string;
  readonly title: string;
  readonly abstract: string | null;
  readonly refs: readonly string[];
  /** The type's own fields, and any other keys of the header. */
  readonly data: Readonly<Record<string, Value>>;
  readonly created: string | null;
  readonly updated: string | null;
  readonly deleted: string | null;
  readonly completed: string | null;
  readonly outcome: string | null;
  /** Relative to the root, with forward slashes. */
  readonly path: string;
}

export interface Section {
  readonly title: string;
  readonly body: string;
}

export interface Resource extends Summary {
  /** Everything after the header. `brief` and `sections` are views of it. */
  readonly body: string;
  readonly brief: string;
  readonly sections: readonly Section[];
}

/** Something wrong in one of the record's files. */
export interface Problem {
  readonly path: string;
  /** From 1. */
  readonly line: number;
  readonly cause: string;
  /** The file could not be read at all, and is never overwritten. */
  readonly broken: boolean;
}

/** One line of the event log. */
export interface RecordEvent {
  readonly id: number;
  readonly at: string;
  readonly env: string;
  readonly type: string;
  readonly n: number | null;
  readonly ref: string;
  /** In the past tense: `created`, `completed`, `approved`. */
  readonly action: string;
  readonly actor: Actor;
  /** The seat that acted, if one did. */
  readonly seat: string | null;
  /** The seat that it is meant for, or `null` for whichever takes it first. */
  readonly to: string | null;
  readonly data: Readonly<Record<string, Value>>;
}

export function isObject(value: unknown): value is Record<string, Value> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether it is `null`, or a text, a list or an object with nothing in it. */
export function isEmpty(value: Value): boolean {
  if (typeof value === 'object') return value === null || Object.keys(value).length === 0;
  return value === '';
}

/** Those with no number come last. */
export function byNumber(a: Summary, b: Summary): number {
  return (a.n ?? Infinity) - (b.n ?? Infinity) || (a.ref < b.ref ? -1 : 1);
}

export function isOpen(resource: Summary): boolean {
  return resource.completed === null && resource.deleted === null;
}

/** A field that holds text, or `null` where it is unset. */
export function textField(resource: Summary, name: string): string | null {
  const value = resource.data[name];
  return typeof value === 'string' && value !== '' ? value : null;
}

/** A field that holds a list, as text. */
export function listField(resource: Summary, name: string): string[] {
  const value = resource.data[name];
  return Array.isArray(value) ? value.map(String) : [];
}

/** What a person types after the type to name this resource: its number, or else its stem. */
function handleOf(resource: Pick<Summary, 'n' | 'ref'>): string {
  return resource.n === null ? stemOf(resource.ref) : String(resource.n);
}

/** As in `todo 4`. */
export function labelOf(resource: Pick<Summary, 'type' | 'n' | 'ref'>): string {
  return `${resource.type} ${handleOf(resource)}`;
}

export function stemOf(ref: string): string {
  return ref.slice(ref.indexOf('/') + 1);
}

/** The one of these types that a word names as people write it: in any case, or with a hyphen. */
export function typeCalled(word: string, names: readonly string[]): string | undefined {
  const lower = word.toLowerCase();
  return [lower, lower.replaceAll('-', '')].find((each) => names.includes(each));
}
