import { readdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { Refusal, unless } from '../../../system/errors';
import { isRepositoryTop, nearestFolder } from '../../../system/paths';
import { readBytes } from '../text-file';

export interface WalkEntry {
  readonly path: string;
  /** A link is `other`, and is never followed. */
  readonly kind: 'file' | 'folder' | 'other';
}

export interface WalkOptions {
  readonly depth?: number;
  /** Whether to include what git would ignore. */
  readonly ignored?: boolean;
  /** The only files and folders to look at. */
  readonly only?: ReadonlySet<string>;
  /** Collects the paths that were skipped. */
  readonly skipped?: string[];
}

/** The patterns of one ignore file, which are relative to `folder`. */
interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

const UNREADABLE = ['EACCES', 'EPERM', 'ENOENT', 'ENOTDIR', 'ELOOP'];

/** Walks below `start` in name order, skipping what git ignores. `start` itself may be ignored. */
export function* walk(start: string, options: WalkOptions = {}): Generator<WalkEntry> {
  const { depth = Infinity, ignored = false, skipped, only } = options;
  function* visit(folder: string, outer: Rules[], left: number): Generator<WalkEntry> {
    const rules = ignored ? [] : [...outer, ...rulesIn(folder)];
    const found = unless(UNREADABLE, () => readdirSync(folder, { withFileTypes: true })) ?? [];
    for (const each of found.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, each.name);
      if (only && !only.has(path)) continue;
      const kind = each.isDirectory() ? 'folder' : each.isFile() ? 'file' : 'other';
      if (each.name === '.git' || isIgnored(rules, { path, kind })) {
        skipped?.push(path);
        continue;
      }
      yield { path, kind };
      if (kind === 'folder' && left > 1) yield* visit(path, rules, left - 1);
    }
  }
  yield* visit(start, isIgnoredFolder(start) ? [] : rulesAbove(start), depth);
}

export function isIgnoredFolder(folder: string): boolean {
  return isIgnored(rulesAbove(folder), { path: folder, kind: 'folder' });
}

export function isInRepository(folder: string): boolean {
  return nearestFolder(folder, isRepositoryTop) !== undefined;
}

/** Tells whether a path below `folder` fits any of these patterns, which are spelt as in `.gitignore`. */
export function matcher(folder: string, globs: readonly string[]): (path: string) => boolean {
  const patterns = globs.flatMap(expandBraces).map((glob) => glob.replace(/^\.\//, '/'));
  const rules = [{ folder, patterns: ignore().add(patterns) }];
  return (path) => isIgnored(rules, { path, kind: 'file' });
}

function expandBraces(glob: string): string[] {
  const [, head, choices, tail] = /^([^{]*)\{([^{}]*)\}([^{]*)$/.exec(glob) ?? [];
  return choices ? choices.split(',').map((choice) => `${head}${choice}${tail}`) : [glob];
}

function isIgnored(rules: readonly Rules[], { path, kind }: WalkEntry): boolean {
  return rules.reduce((verdict, { folder, patterns }) => {
    const name = relative(folder, path).replaceAll(sep, '/') + (kind === 'folder' ? '/' : '');
    const { ignored, unignored } = patterns.test(name);
    return ignored || (verdict && !unignored);
  }, false);
}

/** Those of the folders above `start`, up to the top of its repository. */
function rulesAbove(start: string): Rules[] {
  const parent = dirname(start);
  if (parent === start || isRepositoryTop(start)) return [];
  return [...rulesAbove(parent), ...rulesIn(parent)];
}

function rulesIn(folder: string): Rules[] {
  return ['.git/info/exclude', '.gitignore'].flatMap((name) => {
    try {
      const text = unless(UNREADABLE, () => readBytes(join(folder, name), name))?.toString();
      return text
        ? [{ folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }]
        : [];
    } catch (error) {
      if (error instanceof Refusal) return [];
      throw error;
    }
  });
}
