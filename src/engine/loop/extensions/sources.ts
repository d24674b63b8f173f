import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifExists, messageOf } from '../../system/errors';
import { realPlace } from '../../config/narrow';
import type { OwnContext } from '../toolbox';
import type { Workbench } from '../tools/workbench';
import type { Extension } from './api';
import { ExtensionProcess } from './extension-process';
import { RepositoryExtensions } from './trust';

/** Something outside Vis that gives one extension. */
export interface Source {
  /** How a message names it. */
  readonly label: string;
  /** Changes when its settings do, and it has to be loaded again. */
  readonly key: string;
  open(): Promise<Opened>;
}

export interface Opened {
  load(context: OwnContext): Promise<Extension<OwnContext>>;
  stop(): Promise<void>;
}

const MAX_MODULES = 32;

export function mcpSources(bench: Workbench): Source[] {
  const { home, cwd, env } = bench.options;
  const around = { ...common(bench), startIn: dirname(home), workspace: cwd, env };
  return Object.entries(bench.config.mcp_servers)
    .filter(([name]) => bench.config.extensions[`mcp-${name}`] !== false)
    .map(([name, config]) => ({
      label: `The MCP server ${name}`,
      key: JSON.stringify([name, config]),
      open: async () => new (await import('./mcp')).McpServer(name, config, around),
    }));
}

/** The user's modules, and then the repository's if they are trusted. */
export function moduleSources(bench: Workbench): Source[] {
  const own = join(bench.options.home, 'extensions');
  return [...modulesIn(bench, own, own), ...repositorySources(bench)];
}

/** `undefined` where there are none, or where the workspace's `.vis` is the user's own. */
export function repositoryExtensions({
  options: { root, home },
  state,
}: Workbench): RepositoryExtensions | undefined {
  if (realPlace(root) === realPlace(dirname(home))) return undefined;
  const found = new RepositoryExtensions(root, state);
  return found.files.size > 0 ? found : undefined;
}

function repositorySources(bench: Workbench): Source[] {
  try {
    const found = repositoryExtensions(bench);
    if (!found) return [];
    if (found.trusted) return modulesIn(bench, found.copy, '.vis/extensions');
    bench.host.notice(
      'This repository has extensions in .vis/extensions/ that are new or have changed, so they are not running. To read them and decide: /trust',
    );
  } catch (error) {
    bench.host.notice(`The repository's extensions are not running: ${messageOf(error)}`);
  }
  return [];
}

function modulesIn(bench: Workbench, folder: string, shownAs: string): Source[] {
  const files = (ifExists(() => readdirSync(folder)) ?? [])
    .filter((file) => !/^[._]/.test(file))
    .sort();
  const modules = files.filter((file) => /\.[cm]?js$/.test(file));
  for (const file of files.filter((each) => /(?<!\.d)\.[cm]?ts$/.test(each))) {
    bench.host.notice(
      `${join(shownAs, file)} is not loaded: an extension is a .js, .mjs or .cjs file.`,
    );
  }
  if (modules.length > MAX_MODULES)
    bench.host.notice(`Only the first ${MAX_MODULES} extensions in ${shownAs} are loaded.`);
  const around = {
    ...common(bench),
    installation: bench.options.installation,
    env: bench.variables(),
  };
  return modules.slice(0, MAX_MODULES).map((file) => ({
    label: `The extension ${join(shownAs, file)}`,
    key: join(folder, file),
    open: () => Promise.resolve(new ExtensionProcess(join(folder, file), around)),
  }));
}

function common(bench: Workbench): { log: Workbench['options']['log']; seconds: () => number } {
  const { log } = bench.options;
  return {
    log: {
      info: (text) => log.info(bench.host.redact(text)),
      error: (text) => log.error(bench.host.redact(text)),
    },
    seconds: () => bench.config.sandbox.extension_timeout_seconds,
  };
}
