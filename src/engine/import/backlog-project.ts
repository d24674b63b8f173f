import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { readAuthored } from '../record/layout';
import { BrokenFile } from '../record/limits';
import { Refusal } from '../system/errors';
import { BacklogFile } from './backlog-file';

export interface BacklogProject {
  /** The folder that holds `tasks/`. */
  readonly folder: string;
  readonly name: string;
  /** The last column of its board, in lower case. */
  readonly doneStatus: string;
}

const ROOT_CONFIG = 'backlog.config.yml';

/** Takes the backlog's own folder, or the project that holds it. */
export function findBacklog(given: string): BacklogProject {
  const named = configAt(join(given, ROOT_CONFIG))?.text('backlog_directory');
  const folder = [named ?? 'backlog', '.backlog', '.']
    .map((name) => resolve(given, name))
    .find((each) => ['tasks', 'completed', 'drafts'].some((name) => existsSync(join(each, name))));
  if (folder === undefined) {
    throw new Refusal(`${given} is no Backlog.md folder: it has no tasks/ and no backlog/tasks/.`);
  }
  const config = [
    join(folder, 'config.yml'),
    join(dirname(folder), ROOT_CONFIG),
    join(given, ROOT_CONFIG),
  ]
    .map(configAt)
    .find(Boolean);
  return {
    folder,
    name: config?.text('project_name') ?? basename(folder),
    doneStatus: config?.list('statuses').at(-1)?.toLowerCase() ?? 'done',
  };
}

/** Backlog.md reads its config line by line, so only the lines that matter here need be YAML. */
function configAt(path: string): BacklogFile | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const lines = readAuthored(path)
      .replace(/^\uFEFF/, '')
      .match(/^(?:project_name|statuses|backlog_directory):.*(?:\r?\n\s*- .*)*/gm);
    return new BacklogFile(['---', ...(lines ?? []), '---'].join('\n'));
  } catch (error) {
    if (!(error instanceof BrokenFile)) throw error;
    throw new Refusal(`${path}: ${error.message}. Fix that file first.`);
  }
}
