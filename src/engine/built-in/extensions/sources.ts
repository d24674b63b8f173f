import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../../config/narrow';
import { ifExists, messageOf } from '../../system/errors';
import type { ToolServices } from '../tools/tool-services';
import type { ToolContext } from '../tools/types';
import type { Extension } from './api';
import { ExtensionProcess } from './extension-process';
import { RepositoryExtensions } from './trust';

/** A module or an MCP server that provides one extension. */
export interface ExtensionSource {
  /** Its name in messages. */
  readonly label: string;
  /** Changes when its settings do, and it has to be loaded again. */
  readonly key: string;
  open(): Promise<OpenedExtension>;
}

export interface OpenedExtension {
  load(context: ToolContext): Promise<Extension<ToolContext>>;
  stop(): Promise<void>;
}

const MAX_MODULES = 32;

export function mcpSources(tools: ToolServices): ExtensionSource[] {
  const { home, cwd, env } = tools.options;
  const options = { ...common(tools), startIn: dirname(home), workspace: cwd, env };
  return Object.entries(tools.config.mcp_servers)
    .filter(([name]) => tools.config.extensions[`mcp-${name}`] !== false)
    .map(([name, config]) => ({
      label: `The MCP server ${name}`,
      key: JSON.stringify([name, config]),
      open: async () => new (await import('./mcp')).McpServer(name, config, options),
    }));
}

/** The user's modules, and then the repository's if they are trusted. */
export function moduleSources(tools: ToolServices): ExtensionSource[] {
  const own = join(tools.options.home, 'extensions');
  return [...modulesIn(tools, own, own), ...repositorySources(tools)];
}

/** Undefined if there are none, or if the workspace is the user's home folder. */
export function repositoryExtensions({
  options: { root, home },
  state,
}: ToolServices): RepositoryExtensions | undefined {
  if (realPath(root) === realPath(dirname(home))) return undefined;
  const found = new RepositoryExtensions(root, state);
  return found.files.size > 0 ? found : undefined;
}

function repositorySources(tools: ToolServices): ExtensionSource[] {
  try {
    const found = repositoryExtensions(tools);
    if (!found) return [];
    if (found.trusted) return modulesIn(tools, found.copy, '.vis/extensions');
    tools.host.notice(
      'This repository has extensions in .vis/extensions/ that are new or have changed, so they are not running. To read them and decide: /trust',
    );
  } catch (error) {
    tools.host.notice(`The repository's extensions are not running: ${messageOf(error)}`);
  }
  return [];
}

function modulesIn(tools: ToolServices, folder: string, shownAs: string): ExtensionSource[] {
  const files = (ifExists(() => readdirSync(folder)) ?? [])
    .filter((file) => !/^[._]/.test(file))
    .sort();
  const modules = files.filter((file) => /\.[cm]?js$/.test(file));
  for (const file of files.filter((each) => /(?<!\.d)\.[cm]?ts$/.test(each))) {
    tools.host.notice(
      `${join(shownAs, file)} is not loaded: an extension is a .js, .mjs or .cjs file.`,
    );
  }
  if (modules.length > MAX_MODULES)
    tools.host.notice(`Only the first ${MAX_MODULES} extensions in ${shownAs} are loaded.`);
  const options = {
    ...common(tools),
    installation: tools.options.installation,
    env: tools.variables(),
  };
  return modules.slice(0, MAX_MODULES).map((file) => ({
    label: `The extension ${join(shownAs, file)}`,
    key: join(folder, file),
    open: () => Promise.resolve(new ExtensionProcess(join(folder, file), options)),
  }));
}

function common(tools: ToolServices): {
  log: ToolServices['options']['log'];
  seconds: () => number;
} {
  const { log } = tools.options;
  return {
    log: {
      info: (text) => log.info(tools.host.redact(text)),
      error: (text) => log.error(tools.host.redact(text)),
    },
    seconds: () => tools.config.sandbox.extension_timeout_seconds,
  };
}
