import { join } from 'node:path';
import { readJson, writeJson } from '../../system/files';

const MAX_PREFLIGHTS = 20;

/** What runs have learned of this project, and what the user has decided for all of them. */
export interface ProjectMemory {
  /** How long the check took in each recent preflight that passed, by what that was run on. */
  readonly preflights: Readonly<Record<string, number | null>>;
  /** The user lets the check run outside the sandbox. */
  readonly checksOutsideSandbox: boolean;
  /** The keys of the secrets, conflict markers and large files that the user has let through. */
  readonly letThrough: readonly string[];
}

export function readProjectMemory(state: string): ProjectMemory {
  return {
    preflights: {},
    checksOutsideSandbox: false,
    letThrough: [],
    ...readJson<object>(pathOf(state)),
  };
}

export function updateProjectMemory(state: string, change: Partial<ProjectMemory>): void {
  writeJson(pathOf(state), { ...readProjectMemory(state), ...change }, { durable: true });
}

export function rememberPreflight(state: string, key: string, checkMs: number | null): void {
  const entries = Object.entries({ ...readProjectMemory(state).preflights, [key]: checkMs });
  updateProjectMemory(state, { preflights: Object.fromEntries(entries.slice(-MAX_PREFLIGHTS)) });
}

export function rememberLetThrough(state: string, keys: readonly string[]): void {
  const letThrough = [...new Set([...readProjectMemory(state).letThrough, ...keys])];
  updateProjectMemory(state, { letThrough });
}

function pathOf(state: string): string {
  return join(state, 'runs', 'project.json');
}
