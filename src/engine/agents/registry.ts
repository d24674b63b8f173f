import { Refusal } from '../system/errors';
import { unknownName } from '../system/nearest';
import { findProgram, type Variables } from '../system/programs';
import type { AgentSpec } from './agent';
import { claude } from './claude/vendor';
import { codex } from './codex/vendor';
import type { Vendor } from './terminal/vendor';

/** The agents that run in a terminal. A vendor is one folder, and one entry here. */
export const VENDORS: Readonly<Record<string, Vendor>> = { claude, codex };

export const BUILT_IN = 'built-in';

/** One entry under `agents:` in `~/.vis/config.yml`, or the editor's settings for one. */
export interface AgentSettings {
  readonly like?: string;
  readonly command?: string;
  readonly args?: readonly string[];
}

type Named = Readonly<Record<string, AgentSettings>>;

/** Every agent: the vendors', the built-in one and the user's own. `overrides` win over `config`. */
export function agentsOf(config: Named, overrides: Named = {}): AgentSpec[] {
  const standard = [...Object.keys(VENDORS), BUILT_IN];
  const names = [...new Set([...standard, ...Object.keys(config)])];

  function specOf(name: string, through: readonly string[]): AgentSpec {
    const { like, command, args = [] } = { ...config[name], ...overrides[name] };
    if (standard.includes(name) && like === undefined) {
      return { name, kind: name, command: command ?? name, args };
    }
    const refuse = (why: string): never => {
      throw new Refusal(`agents.${name} in ~/.vis/config.yml: ${why}`);
    };
    if (standard.includes(name)) refuse('"like" is for an agent with a name of your own.');
    if (like === undefined) return refuse('say which agent it is like, as in "like: claude".');
    if (!names.includes(like)) refuse(unknownName('agent', like, names));
    if (through.includes(like)) refuse(`it is like itself, through ${like}.`);
    const base = specOf(like, [...through, like]);
    return { ...base, name, command: command ?? base.command, args: [...base.args, ...args] };
  }

  return names.map((name) => specOf(name, [name]));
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
export function modesOf({ kind, args }: AgentSpec): { all: string[]; current: string | null } {
  const modes = VENDORS[kind]?.modes;
  if (!modes) return { all: [], current: null };
  const words = args.flatMap((arg) => arg.split('='));
  const at = words.findLastIndex((word) => modes.flags.includes(word));
  return { all: [...modes.values], current: at < 0 ? null : (words[at + 1] ?? null) };
}

/** The same agent, in one of its own permission modes. */
export function inMode(agent: AgentSpec, mode: string): AgentSpec {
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

/** The first whose program is there, which the built-in agent's always is. */
export function firstInstalled(agents: readonly AgentSpec[], variables: Variables): AgentSpec {
  return agents.find((agent) => isInstalled(agent, variables)) ?? agentNamed(agents, BUILT_IN);
}

export function isInstalled({ kind, command }: AgentSpec, variables: Variables): boolean {
  return kind === BUILT_IN || findProgram(command, variables) !== undefined;
}
