import { Refusal } from '../system/errors';
import { unknownName } from '../system/nearest';
import { findProgram, type Variables } from '../system/programs';
import { KNOWN, knownBy } from './acp/known';
import type { AgentSpec } from './agent';
import { claude } from './claude/vendor';
import { codex } from './codex/vendor';
import type { Vendor } from './terminal/vendor';

/** The agents that run in a terminal. A vendor is one folder, and one entry here. */
export const VENDORS: Readonly<Record<string, Vendor>> = { claude, codex };

export const BUILT_IN = 'built-in';

/** The kind of every agent that speaks the Agent Client Protocol. */
export const ACP = 'acp';

/** One entry under `agents:` in `~/.vis/config.yml`, or the editor's settings for one. */
export interface AgentSettings {
  readonly like?: string;
  readonly command?: string;
  readonly args?: readonly string[];
  readonly acp?: readonly string[];
  readonly mode?: string;
}

type Named = Readonly<Record<string, AgentSettings>>;

/**
 * Every agent: the vendors', the built-in one, the user's own and the well-known ones that speak
 * ACP. `overrides` win over `config`.
 */
export function agentsOf(config: Named, overrides: Named = {}): AgentSpec[] {
  const standard = [...Object.keys(VENDORS), BUILT_IN];
  const names = [...new Set([...standard, ...Object.keys({ ...config, ...overrides, ...KNOWN })])];

  function baseOf(
    name: string,
    { like, acp }: AgentSettings,
    through: readonly string[],
  ): Omit<AgentSpec, 'name'> {
    if (standard.includes(name)) {
      if (like === undefined && !acp) return { kind: name, command: name, args: [] };
      refuse(name, `"${acp ? 'acp' : 'like'}" is for an agent with a name of your own.`);
    }
    if (like === undefined) {
      const [command, ...args] = acp ?? (Object.hasOwn(KNOWN, name) ? KNOWN[name]?.acp : []) ?? [];
      if (/^[\w-]+ | -/.test(command ?? '') && args.length === 0)
        refuse(name, 'give "acp" as a list, as in "acp: [gemini, --acp]".');
      if (command) return { kind: ACP, command, args };
      refuse(
        name,
        'say which agent it is like, as in "like: claude", or how it starts, as in "acp: [gemini, --acp]".',
      );
    }
    if (acp) refuse(name, 'give "like" or "acp", and not both.');
    if (!names.includes(like)) refuse(name, unknownName('agent', like, names));
    if (through.includes(like)) refuse(name, `it is like itself, through ${like}.`);
    return specOf(like, [...through, like]);
  }

  function specOf(name: string, through: readonly string[]): AgentSpec {
    const settings = { ...config[name], ...overrides[name] };
    const base = baseOf(name, settings, through);
    const { command = base.command, args = [], mode = base.mode } = settings;
    if (mode !== undefined && base.kind !== ACP)
      refuse(name, '"mode" is for an ACP agent. Give this one its own option, in "args".');
    return { name, kind: base.kind, command, args: [...base.args, ...args], ...(mode && { mode }) };
  }

  return names.map((name) => ({
    ...specOf(name, [name]),
    ...(!standard.includes(name) && !Object.hasOwn(config, name) && { optional: true }),
  }));
}

function refuse(name: string, why: string): never {
  throw new Refusal(`agents.${name} in ~/.vis/config.yml: ${why}`);
}

/** Those that are worth offering to a user with these variables. */
export function offered(agents: readonly AgentSpec[], variables: Variables): AgentSpec[] {
  return agents.filter((agent) => !agent.optional || isInstalled(agent, variables));
}

export function agentNamed(agents: readonly AgentSpec[], name: string): AgentSpec {
  const names = agents.map((agent) => agent.name);
  const found = agents.find((agent) => agent.name === name.toLowerCase());
  if (found) return found;
  throw new Refusal(`${unknownName('agent', name, names)} There are: ${names.join(', ')}.`);
}

export function vendorOf(kind: string): Vendor {
  const vendor = VENDORS[kind];
  if (vendor) return vendor;
  throw new Refusal(`This version of Vis cannot run "${kind}" in a terminal.`);
}

/** An agent's own permission modes. `current` is `null` where its own settings decide. */
export function modesOf({ kind, command, args, mode }: AgentSpec): {
  all: string[];
  current: string | null;
} {
  if (kind === ACP) {
    const all = new Set([...(knownBy(command)?.modes ?? []), ...(mode ? [mode] : [])]);
    return { all: [...all], current: mode ?? null };
  }
  const modes = VENDORS[kind]?.modes;
  if (!modes) return { all: [], current: null };
  const words = args.flatMap((arg) => arg.split('='));
  const at = words.findLastIndex((word) => modes.flags.includes(word));
  return { all: [...modes.values], current: at < 0 ? null : (words[at + 1] ?? null) };
}

/** The same agent, in one of its own permission modes. */
export function inMode(agent: AgentSpec, mode: string): AgentSpec {
  // Users add modes of their own, so only the program knows them all. It is asked as it starts.
  if (agent.kind === ACP) return { ...agent, mode };
  const { flags = [], values = [] } = VENDORS[agent.kind]?.modes ?? {};
  const [flag] = flags;
  if (flag === undefined) throw new Refusal(`${agent.name} has no permission modes.`);
  if (!values.includes(mode)) {
    throw new Refusal(`${agent.name} has no mode "${mode}". It has: ${values.join(', ')}.`);
  }
  const isFlag = (arg = ''): boolean => flags.includes(arg);
  const rest = agent.args.filter(
    (arg, at, all) => !isFlag(arg.split('=')[0]) && !isFlag(all[at - 1]),
  );
  return { ...agent, args: [...rest, flag, mode] };
}

/** The newest version of its program that Vis was tested with. */
export function testedVersion({ kind, command }: AgentSpec): string | null {
  return (kind === ACP ? knownBy(command) : VENDORS[kind])?.tested ?? null;
}

/** The first whose program is there, or else the built-in agent. */
export function firstInstalled(agents: readonly AgentSpec[], variables: Variables): AgentSpec {
  return (
    agents.find((agent) => agent.kind !== BUILT_IN && isInstalled(agent, variables)) ??
    agentNamed(agents, BUILT_IN)
  );
}

export function isInstalled({ kind, command }: AgentSpec, variables: Variables): boolean {
  return kind === BUILT_IN || findProgram(command, variables) !== undefined;
}
