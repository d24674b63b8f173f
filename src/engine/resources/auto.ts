import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readText, writeText } from '../system/files';
import type { Environment } from './environment';

/** Auto spends the user's money, so it is kept in their private state, where no clone can set it. */
export function autoPath({ state, name }: Environment): string {
  return join(state, 'auto', name);
}

export function isAuto(environment: Environment): boolean {
  return existsSync(autoPath(environment));
}

/** The ref of the one plan that auto is limited to. */
export function autoPlan(environment: Environment): string | null {
  return readText(autoPath(environment)) || null;
}

export function setAuto(environment: Environment, on: boolean, plan = ''): void {
  if (on) writeText(autoPath(environment), plan);
  else rmSync(autoPath(environment), { force: true });
}
