import { rmSync } from 'node:fs';
import { RUNTIME } from '../record/layout';
import { textField, type Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { readText, writeText } from '../system/files';
import { Readiness } from './readiness';

export function openWorkOf(environment: Environment, seat: string): Summary[] {
  return environment.open('work').filter((work) => textField(work, 'seat') === seat);
}

/** Work cannot go on while it awaits something, or while its to-do waits for someone else. */
export function canGoOn(environment: Environment, work: Summary, seat: string): boolean {
  if (work.data.awaiting && Date.parse(textField(work, 'until') ?? '') > Date.now()) return false;
  const todo = environment.resolve(textField(work, 'todo'), 'todo');
  return !todo || new Readiness(environment).hold(todo, seat) === null;
}

/**
 * A file that exists while a seat has open work, so that the gate need not read the record. It lies
 * in the workspace, as a sandboxed agent that opens work can write nowhere else.
 */
export function openWorkFlag(environment: Environment, seat: string): string {
  return environment.record.layout.confined(
    `${RUNTIME}/open-work/${encodeURIComponent(seat)}.flag`,
  );
}

export function syncOpenWorkFlag(environment: Environment, seat: string): void {
  const flag = openWorkFlag(environment, seat);
  if (openWorkOf(environment, seat).length === 0) rmSync(flag, { force: true });
  else if (readText(flag) === undefined) writeText(flag, '');
}
