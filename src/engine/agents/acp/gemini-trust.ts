import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../../system/files';
import { isInside } from '../../system/paths';
import type { Variables } from '../../system/programs';
import type { SeatLaunch } from '../agent';
import { resolveLinks } from '../hook/gate';
import { differsInFork } from '../terminal/project-settings';

const TRUST = 'GEMINI_CLI_TRUST_WORKSPACE';
/** In a trusted folder, these can make Gemini CLI run commands. */
const PROJECT_SETTINGS = ['.gemini/settings.json', '.gemini/.env', '.env'];
const EFFECT = "so it ignores GEMINI.md and the project's settings, and asks before every edit";

interface GeminiSettings {
  readonly security?: { readonly folderTrust?: { readonly enabled?: boolean } };
}

export interface FolderTrust {
  readonly variables?: Readonly<Record<string, string>>;
  /** Tells the user that the agent does not trust its folder, and what to do. */
  readonly notice?: string;
}

/** Gemini CLI trusts folders by path, so a fork gets the trust that the user gave to its project. */
export function geminiTrust(launch: SeatLaunch, variables: Variables): FolderTrust {
  const folder = join(variables.GEMINI_CLI_HOME ?? variables.HOME ?? homedir(), '.gemini');
  const settings = readSettings<GeminiSettings>(join(folder, 'settings.json'));
  if (variables[TRUST] || settings?.security?.folderTrust?.enabled === false) return {};
  const rulesFile =
    variables.GEMINI_CLI_TRUSTED_FOLDERS_PATH ?? join(folder, 'trustedFolders.json');
  const rules = readSettings<Record<string, string>>(rulesFile) ?? {};
  if (isTrusted(rules, launch.cwd)) return {};
  if (!isTrusted(rules, launch.root))
    return {
      notice: `Gemini CLI does not trust this project, ${EFFECT}. Run "gemini" once in ${launch.root}, and trust the folder.`,
    };
  if (differsInFork(launch, PROJECT_SETTINGS))
    return { notice: `Gemini CLI's settings in this fork are not your own version, ${EFFECT}.` };
  return { variables: { [TRUST]: 'true' } };
}

/** The rule with the longest path decides. */
function isTrusted(rules: Readonly<Record<string, string>>, folder: string): boolean {
  const [, level] =
    Object.entries(rules)
      .filter(([path, each]) =>
        isInside(
          resolveLinks(each === 'TRUST_PARENT' ? dirname(path) : path),
          resolveLinks(folder),
        ),
      )
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  return level === 'TRUST_FOLDER' || level === 'TRUST_PARENT';
}

function readSettings<Settings>(path: string): Settings | undefined {
  return parse(readText(path) ?? '') as Settings | undefined;
}
