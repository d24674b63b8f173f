import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { damagedRuns } from '../runs/view';
import { ifExists } from '../system/errors';
import { readJson, skippingDamagedFiles } from '../system/files';

/** The folders of private state that hold JSON files of Vis's own, and how deep those lie. */
const DEPTHS = { '.': 0, queue: 0, approvals: 2, seats: 1, runs: 1 };

/** A message for each file of private state, or of a fork, that is empty or cut short. */
export function damagedState(home: string, state: string): string[] {
  const files = [
    ...Object.entries(DEPTHS).flatMap(([name, depth]) => jsonFiles(join(state, name), depth)),
    ...jsonFiles(join(home, 'fork-state', 'forks'), 1),
  ];
  const { damaged } = skippingDamagedFiles(() => files.forEach((file) => readJson(file)));
  return [...damaged, ...damagedRuns(state).map(({ message }) => message)];
}

function jsonFiles(folder: string, depth: number): string[] {
  return (ifExists(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 ? jsonFiles(path, depth - 1) : [];
    return path.endsWith('.json') ? [path] : [];
  });
}
