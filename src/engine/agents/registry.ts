import { whyNoSandbox } from '../sandbox/availability';
import { Refusal } from '../system/errors';
import { unknownName } from '../system/nearest';
import { findProgram, type Variables } from '../system/programs';
import { findKnownAgent, KNOWN_ACP_AGENTS } from './acp/known-agents';
import { type AgentSpec, SANDBOXED } from './agent';
import { claude } from './claude/vendor';
import { codex } from './codex/vendor';
import type { Vendor } from './terminal/vendor';

/** The agents that run in a terminal. A vendor is one folder, and one entry here. */
export const VENDORS: Readonly<Record<string, Vendor>> = { claude, codex };

export const BUILT_IN = 'built-in';

/** The kind of every agent that speaks the Agent Client Protocol. */
export const ACP = 'acp';

const SANDBOXED_AGENTS = `Vis can sandbox ${Object.keys(VENDORS).join(', ')} and ${BUILT_IN}.`;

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
  const names = [
    ...new Set([...standard, ...Object.keys({ ...config, ...overrides, ...KNOWN_ACP_AGENTS })]),
  ];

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
      const [command, ...args] =
        acp ?? (Object.hasOwn(KNOWN_ACP_AGENTS, name) ? KNOWN_ACP_AGENTS[name]?.acp : []) ?? [];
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
    const agent = { name, kind: base.kind, command, args: [...base.args, ...args] };
    if (mode === undefined) return agent;
    if (mode !== SANDBOXED && base.kind !== ACP)
      refuse(
        name,
        `its "mode" can only be ${SANDBOXED}. Give any other as its own option, in "args".`,
      );
    const ownsMode = settings.mode === undefined && choosesMode(base.kind, args);
    return ownsMode ? agent : withMode(agent, mode);
  }

  return names.map((name) => ({
    ...specOf(name, [name]),
    ...(!standard.includes(name) && !Object.hasOwn(config, name) && { optional: true }),
  }));
}

function refuse(name: string, why: string): never {
  throw new Refusal(`agents.${name} in ~/.vis/config.yml: ${why}`);
}

/** Leaves out well-known agents that are not installed. */
export function availableAgents(agents: readonly AgentSpec[], variables: Variables): AgentSpec[] {
  return agents.filter((agent) => !agent.optional || isInstalled(agent, variables));
}

export function agentNamed(agents: readonly AgentSpec[], name: string): AgentSpec {
  const names = agents.map((agent) => agent.name);
  const found = agents.find((agent) => agent.name === name.toLowerCase());
  if (found) return found;
  const unknown = unknownName('agent', name, names);
  const all = names.join(', ');
  throw new Refusal(unknown.includes(all) ? unknown : `${unknown} There are: ${all}.`);
}

export function vendorOf(kind: string): Vendor {
  const vendor = VENDORS[kind];
  if (vendor) return vendor;
  throw new Refusal(`This version of Vis cannot run "${kind}" in a terminal.`);
}

/** Lists an agent's permission modes. `current` is `null` if its own settings decide. */
export function modesOf({ kind, command, args, mode }: AgentSpec): {
  all: string[];
  current: string | null;
} {
  if (kind === ACP) {
    const all = new Set([...(findKnownAgent(command)?.modes ?? []), ...(mode ? [mode] : [])]);
    return { all: [...all], current: mode ?? null };
  }
  const modes = VENDORS[kind]?.modes;
  if (!modes) return { all: [SANDBOXED], current: mode ?? null };
  const words = args.flatMap((arg) => arg.split('='));
  const at = words.findLastIndex((word) => modes.flags.includes(word));
  const current = mode ?? (at < 0 ? null : (words[at + 1] ?? null));
  return { all: [SANDBOXED, ...modes.values], current };
}

/** The same agent, in the mode `sandboxed` or one of its own. */
export function withMode(agent: AgentSpec, mode: string): AgentSpec {
  const { name, kind } = agent;
  if (kind === ACP && mode === SANDBOXED)
    throw new Refusal(`Vis cannot sandbox ${name}, which speaks ACP. ${SANDBOXED_AGENTS}`);
  // Users can define ACP modes, so the mode is only validated when the agent starts.
  if (kind === ACP) return { ...agent, mode };
  const { all } = modesOf(agent);
  if (!all.includes(mode))
    throw new Refusal(`${name} has no mode "${mode}". It has: ${all.join(', ')}.`);
  const { flags = [], sandbox = [], switches = [] } = VENDORS[kind]?.modes ?? {};
  const plain = { ...agent, args: withoutOptions(agent.args, flags, []) };
  delete plain.mode;
  if (mode !== SANDBOXED) return { ...plain, args: [...plain.args, flags[0] ?? '', mode] };
  return { ...plain, args: withoutOptions(plain.args, sandbox, switches), mode };
}

/** Removes the `options` with their values, and the `switches`, which have no value. */
function withoutOptions(
  args: readonly string[],
  options: readonly string[],
  switches: readonly string[],
): string[] {
  const isOption = (arg = ''): boolean => options.includes(arg);
  return args.filter(
    (arg, at) => !switches.includes(arg) && !isOption(arg.split('=')[0]) && !isOption(args[at - 1]),
  );
}

function choosesMode(kind: string, args: readonly string[]): boolean {
  const { flags = [], sandbox = [], switches = [] } = VENDORS[kind]?.modes ?? {};
  return withoutOptions(args, [...flags, ...sandbox], switches).length < args.length;
}

export function isSandboxed({ kind, mode }: AgentSpec): boolean {
  return kind !== ACP && mode === SANDBOXED;
}

/** An agent as a run starts it. */
export interface RunAgent {
  readonly agent: AgentSpec;
  readonly sandboxed: boolean;
  /** Shown when the run starts: what is not sandboxed, and how to change that. */
  readonly notes: string[];
}

/** Puts an agent in the mode `sandboxed`, unless the user chose another or there is no sandbox. */
export async function agentForRun(agent: AgentSpec, variables: Variables): Promise<RunAgent> {
  const { name, kind } = agent;
  const vendor = VENDORS[kind];
  const unconfined = (instead: AgentSpec, why: string): RunAgent => ({
    agent: instead,
    sandboxed: false,
    notes: [
      `${name} is not in Vis's sandbox, so only its own permissions keep it from your files, your credentials and the network. ${why}`,
    ],
  });
  if (kind === ACP) return unconfined(agent, `It speaks ACP. ${SANDBOXED_AGENTS}`);
  if (!vendor && kind !== BUILT_IN) return { agent, sandboxed: false, notes: [] };
  if (!isSandboxed(agent)) {
    const chosenIn = choosesMode(kind, agent.args)
      ? 'its arguments'
      : vendor?.modeChosenIn(agent.args, variables);
    if (chosenIn)
      return unconfined(
        agent,
        `Its mode is set in ${chosenIn}. To sandbox it, use --agent ${name}:${SANDBOXED}`,
      );
  }
  const missing = await whyNoSandbox(variables);
  if (missing === null) {
    const notes = vendor?.sandboxGaps(variables).map((gap) => `${name}: ${gap}`) ?? [];
    return { agent: withMode(agent, SANDBOXED), sandboxed: true, notes };
  }
  if (!isSandboxed(agent)) return unconfined(agent, missing);
  // Its own settings may skip permissions, and a user who asked for a sandbox does not want that.
  const { command, args } = agent;
  const asking = { name, kind, command, args: [...args, ...(vendor?.modes.argsThatAsk ?? [])] };
  return unconfined(asking, missing);
}

/** The newest version of its program that Vis was tested with. */
export function testedVersion({ kind, command }: AgentSpec): string | null {
  return (kind === ACP ? findKnownAgent(command) : VENDORS[kind])?.tested ?? null;
}

/** Returns the first agent that is installed, or else the built-in agent. */
export function firstInstalled(agents: readonly AgentSpec[], variables: Variables): AgentSpec {
  return (
    agents.find((agent) => agent.kind !== BUILT_IN && isInstalled(agent, variables)) ??
    agentNamed(agents, BUILT_IN)
  );
}

export function isInstalled({ kind, command }: AgentSpec, variables: Variables): boolean {
  return kind === BUILT_IN || findProgram(command, variables) !== undefined;
}
