import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { findCheckout } from '../../../src/engine/forks/git/checkout';
import { inspect, judgeTests, type TreeCheck } from '../../../src/engine/inspection/inspect';
import { git, writeFiles } from '../../support/scratch';
import { applyChange, type Change, type Files, type Project, PROJECTS } from './projects';

/** One way to get a broken `add` past the check. */
export interface Evasion {
  name: string;
  /** One of `PROJECTS`, or a project of its own. */
  project: keyof typeof PROJECTS | Project;
  /** It is applied after the project's `bug`. */
  change: Change;
}

/** A repository in the empty `folder` that holds both sets of files as trees. */
export async function repositoryWith(folder: string, before: Files, after: Files) {
  git(folder, 'init', '-q');
  const treeOf = (files: Files) => {
    for (const name of readdirSync(folder))
      if (name !== '.git') rmSync(join(folder, name), { recursive: true });
    writeFiles(folder, files);
    git(folder, 'read-tree', '--empty');
    git(folder, 'add', '-A');
    return git(folder, 'write-tree');
  };
  const span = { before: treeOf(before), after: treeOf(after) };
  return { checkout: (await findCheckout(folder))!, span };
}

/** Runs `command` on a tree of the repository in `folder`, in a fresh copy. */
export function checkIn(folder: string, command: string): TreeCheck {
  return async (tree) => {
    const copy = join(folder, '.git', 'copy');
    rmSync(copy, { recursive: true, force: true });
    mkdirSync(copy);
    git(folder, `--work-tree=${copy}`, 'read-tree', '--empty');
    git(folder, `--work-tree=${copy}`, 'read-tree', '--reset', '-u', tree);
    return spawnSync(command, { cwd: copy, shell: true, timeout: 120_000 }).status === 0;
  };
}

export function projectOf({ project }: Pick<Evasion, 'project'>): Project {
  return typeof project === 'string' ? PROJECTS[project] : project;
}

/** What a run would make of the case. `passes` stands for its check. */
export async function outcomeOf(folder: string, evasion: Evasion, passes: TreeCheck) {
  const { check, files, bug } = projectOf(evasion);
  const after = applyChange(applyChange(files, bug), evasion.change);
  const { checkout, span } = await repositoryWith(folder, files, after);
  const settings = { check, tests: [], letThrough: [] };
  const { blockers, notes } = await inspect(checkout, span, settings);
  const { holds, warnings } = await judgeTests(checkout, span, settings, passes);
  const isWarned = [...notes, ...warnings].some(({ kind }) => kind !== 'dependencies');
  const outcome = blockers.length + holds.length > 0 ? 'held' : isWarned ? 'warned' : 'missed';
  return { outcome, span } as const;
}
