import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../../config/narrow';
import { ifExists, messageOf } from '../../system/errors';
import type { ToolServices } from '../tools/tool-services';
import { ExtensionProcess, type RunnerOptions } from './extension-process';
import { McpServer } from './mcp';
import { RepositoryExtensions } from './trust';

/** A module or an MCP server that provides one extension. */
export interface ExtensionSource {
  readonly kind: 'extension' | 'MCP server';
  /** The module's path, or the server's name. */
  readonly name: string;
  /** Changes when its settings do, and it has to be loaded again. */
  readonly key: string;
  /** It starts nothing until it is loaded. */
  readonly runner: ExtensionProcess | McpServer;
}

const MAX_MODULES = 32;

export function mcpSources(tools: ToolServices): ExtensionSource[] {
  const options = { ...runnerOptions(tools), env: tools.options.env };
  return Object.entries(tools.config.mcp_servers)
    .filter(([name]) => tools.config.extensions[`mcp-${name}`] !== false)
    .map(([name, config]) => ({
      kind: 'MCP server',
      name,
      key: JSON.stringify([name, config]),
      runner: new McpServer(name, config, options),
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
  const options = { ...runnerOptions(tools), env: tools.variables() };
  return modules.slice(0, MAX_MODULES).map((file) => ({
    kind: 'extension',
    name: join(shownAs, file),
    key: join(folder, file),
    runner: new ExtensionProcess(join(folder, file), options),
  }));
}

function runnerOptions(tools: ToolServices): Omit<RunnerOptions, 'env'> {
  const { installation, home, cwd, log } = tools.options;
  return {
    installation,
    home,
    cwd,
    log: {
      info: (text) => log.info(tools.host.redact(text)),
      error: (text) => log.error(tools.host.redact(text)),
    },
    seconds: () => tools.config.sandbox.extension_timeout_seconds,
  };
}
