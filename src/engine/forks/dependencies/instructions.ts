import { existsSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { entriesOf, statOf } from '../worktrees/disk';

/** The files and folders in which agents look for instructions, at any depth. */
export const INSTRUCTIONS = [
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
  '.agents/skills',
  '.claude/CLAUDE.md',
  '.claude/agents',
  '.claude/commands',
  '.claude/rules',
  '.claude/skills',
  '.cursor/rules',
  '.cursorrules',
  '.github/copilot-instructions.md',
];

/** Markdown, and the programs in a skill's `scripts` folder. Any other file may hold a secret. */
const INSTRUCTION_FILE = /\.mdc?$|\/scripts\/.*\.(sh|py|[cm]?[jt]s|rb|ps1)$/i;

/** The entry of `INSTRUCTIONS` that `path` is, or is inside. */
export function instructionPlaceOf(path: string): string | undefined {
  return INSTRUCTIONS.find((name) => `/${path}/`.includes(`/${name}/`));
}

/** The instruction files at or below `path`, and the links to folders, which copy no content. */
export async function instructionsAt(top: string, path: string): Promise<string[]> {
  const place = instructionPlaceOf(path);
  const stats = place && (await statOf(join(top, path)));
  if (!stats) return [];
  const inner = `/${path}`.slice(`/${path}/`.indexOf(`/${place}/`) + place.length + 1);
  if (inner.includes('/.')) return [];
  if (!stats.isDirectory()) {
    const isWanted = inner === '' || INSTRUCTION_FILE.test(inner) || isFolder(join(top, path));
    return isWanted ? [path] : [];
  }
  if (posix.basename(path) === 'node_modules') return [path];
  const found: string[] = [];
  for (const { name } of await entriesOf(join(top, path))) {
    found.push(...(await instructionsAt(top, posix.join(path, name))));
  }
  return found;
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}
