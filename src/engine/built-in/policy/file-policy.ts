import { lstatSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import type { Root } from '../../config/config';
import { configPath } from '../../config/loader';
import { realPath } from '../../config/narrow';
import { GUARDED_IN_CHECKOUT } from '../../sandbox/policy';
import { ifExists, Refusal } from '../../system/errors';
import { isInside } from '../../system/paths';

const PROTECTED_NAMES = [...GUARDED_IN_CHECKOUT, '.vis'];

export class OutsidePolicy extends Refusal {
  readonly code = 'EACCES';
}

/** Which files a session may access. It follows links, and does not change once it is created. */
export class FilePolicy {
  readonly cwd: string;
  readonly home: string;
  /** With real paths, the deepest first. */
  readonly roots: readonly Root[];

  constructor(
    { root, cwd, home }: Record<'root' | 'cwd' | 'home', string>,
    roots: readonly Root[],
  ) {
    this.cwd = realPath(cwd);
    this.home = realPath(home);
    const workspace = realPath(root);
    // In a fork, a root within the workspace means the fork's own copy of it.
    const resolveRoot = (path: string): string => {
      const real = realPath(resolve(workspace, path));
      return isInside(workspace, real) ? join(this.cwd, relative(workspace, real)) : real;
    };
    this.roots = roots
      .map(({ path, access }) => ({ path: resolveRoot(path), access }))
      .sort((a, b) => b.path.length - a.path.length);
  }

  /** The real path of `path`, which need not exist. */
  readable(path: string): string {
    const real = realPath(this.absolute(path));
    if (!this.rootOf(real)) {
      const how = this.rootOf(this.absolute(path)) ? 'is a link that leads' : 'is';
      throw new OutsidePolicy(
        `${path} ${how} outside the allowed folders (${this.roots.map((root) => root.path).join(', ')}). ` +
          'The user can add one under policy.roots in ~/.vis/config.yml.',
      );
    }
    if (this.holdsKeys(real)) throw new OutsidePolicy(`${path} holds the user's keys.`);
    return real;
  }

  writable(path: string): string {
    const real = this.readable(path);
    if (this.rootOf(real)?.access !== 'read-write') {
      throw new OutsidePolicy(`${path} lies in a folder that the policy makes read-only.`);
    }
    if (ifExists(() => lstatSync(real))?.isSymbolicLink()) {
      throw new OutsidePolicy(`${path} is a link that leads nowhere.`);
    }
    return real;
  }

  /** For removing or renaming, where following a link would hit the wrong file. */
  writableEntry(path: string): string {
    const absolute = this.absolute(path);
    if (!ifExists(() => lstatSync(absolute))?.isSymbolicLink()) return this.writable(path);
    throw new OutsidePolicy(`${path} is a link. Remove or rename it with shell().`);
  }

  allows(real: string): boolean {
    return this.rootOf(real) !== undefined && !this.holdsKeys(real);
  }

  /** Whether a change to this real path needs the user's approval. */
  isProtected(real: string): boolean {
    // A fork is inside ~/.vis, but is treated like any workspace.
    const inFork = isInside(this.cwd, real) && isInside(join(this.home, 'forks'), this.cwd);
    if (isInside(this.home, real) && !inFork) return true;
    const names = (isInside(this.cwd, real) ? relative(this.cwd, real) : real)
      .toLowerCase()
      .split(sep);
    if (names.some((name) => PROTECTED_NAMES.includes(name) || name.endsWith('.code-workspace')))
      return true;
    return this.protectedPaths().some((path) => isInside(path, real));
  }

  /** The real paths of the workspace's protected names, any of which may be a link. */
  protectedPaths(): string[] {
    const names = [...PROTECTED_NAMES, '.vis/extensions', '.git/hooks'];
    return names.map((name) => realPath(join(this.cwd, name)));
  }

  /** Returns the path as it is shown to the model and the user. */
  show(real: string): string {
    return isInside(this.cwd, real) ? relative(this.cwd, real).replaceAll(sep, '/') || '.' : real;
  }

  rootOf(real: string): Root | undefined {
    return this.roots.find((root) => isInside(root.path, real));
  }

  private holdsKeys(real: string): boolean {
    return real === realPath(configPath(this.home));
  }

  private absolute(path: string): string {
    return resolve(
      this.cwd,
      path.replace(/^~(?=$|[\\/])/, () => dirname(this.home)),
    );
  }
}
