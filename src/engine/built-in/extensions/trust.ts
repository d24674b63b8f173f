import { createHash } from 'node:crypto';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { ifExists, Refusal } from '../../system/errors';

const MAX_FILES = 200;
const MAX_BYTES = 2 * 2 ** 20;

/**
 * A snapshot of a repository's `.vis/extensions/`. Trusting it saves a copy in private state. Only
 * that copy is run, so later changes to the repository have no effect.
 */
export class RepositoryExtensions {
  /** Every file, by its path within the folder. */
  readonly files = new Map<string, Buffer>();
  /** The path of the trusted copy of exactly this content, whether or not it exists. */
  readonly copy: string;
  private bytes = 0;

  constructor(root: string, state: string) {
    this.read(join(root, '.vis', 'extensions'), '');
    const hash = createHash('sha256');
    for (const [name, content] of this.files)
      hash.update(`${name}\0${content.length}\0`).update(content);
    this.copy = join(state, 'trusted-extensions', hash.digest('hex'));
  }

  get trusted(): boolean {
    return existsSync(this.copy);
  }

  trust(): void {
    const draft = `${this.copy}.${process.pid}`;
    for (const [name, content] of this.files) {
      mkdirSync(dirname(join(draft, name)), { recursive: true });
      writeFileSync(join(draft, name), content);
    }
    rmSync(this.copy, { recursive: true, force: true });
    renameSync(draft, this.copy);
  }

  private read(folder: string, name: string): void {
    const path = join(folder, name);
    const stats = ifExists(() => lstatSync(path));
    if (!stats) return;
    if (stats.isDirectory()) {
      const entries = readdirSync(path).filter((entry) => entry !== '.DS_Store');
      for (const entry of entries.sort()) this.read(folder, name ? `${name}/${entry}` : entry);
      return;
    }
    if (!stats.isFile() || !name)
      throw new Refusal(`${path} is a link or a special file, which cannot be trusted.`);
    this.bytes += stats.size;
    if (this.files.size === MAX_FILES || this.bytes > MAX_BYTES) {
      throw new Refusal(
        `${folder} is over the limit of ${MAX_FILES} files or ${MAX_BYTES / 2 ** 20} MB.`,
      );
    }
    this.files.set(name, readFileSync(path));
  }
}

export function revokeTrust(state: string): void {
  rmSync(join(state, 'trusted-extensions'), { recursive: true, force: true });
}
