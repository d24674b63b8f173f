import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeText } from '../system/files';
import type { Environment } from './environment';

/** Auto spends the user's money, so it is kept in their private state, where no clone can set it. */
export function autoPath({ state, name }: Environment): string {
  return join(state, 'auto', name);
}

export function isAuto(environment: Environment): boolean {
  return existsSync(autoPath(environment));
}

export function setAuto(environment: Environment, on: boolean): void {
  if (on) writeText(autoPath(environment), '');
  else rmSync(autoPath(environment), { force: true });
}
