import { homedir } from 'node:os';
import type { AgentSpec } from '../agents/agent';
import { invocationOf } from '../agents/launch/program';
import { testedVersion } from '../agents/registry';
import { resultOf } from '../system/process-result';
import { childEnvironment, findProgram, type Variables } from '../system/programs';
import { spawnManaged } from '../system/managed-process';

const TIMEOUT_S = 15;
/** The version of these is not that of the agent which they start. */
const LAUNCHER = /[\\/](node|npx|bunx?|deno|python[\d.]*|uvx?|docker|(ba)?sh)(\.\w+)?$/;

export interface AgentVersion {
  readonly name: string;
  /** What its program answers to `--version`. */
  readonly version: string | null;
  /** The newest that Vis was tested with. */
  readonly tested: string | null;
}

/** For those that are installed. A program that several agents share is asked once. */
export function agentVersions(
  agents: readonly AgentSpec[],
  env: Variables,
): Promise<AgentVersion[]> {
  const asked = new Map<string, Promise<string | null>>();
  const versions = agents.flatMap((agent) => {
    const program = findProgram(agent.command, env);
    if (program === undefined) return [];
    const answer =
      asked.get(program) ??
      (LAUNCHER.test(program) ? Promise.resolve(null) : versionOf(program, env));
    asked.set(program, answer);
    return answer.then((version) => ({ name: agent.name, version, tested: testedVersion(agent) }));
  });
  return Promise.all(versions);
}

export function versionLine({ name, version, tested }: AgentVersion): string {
  const own = version === null ? 'does not say its version' : `is version ${version}`;
  const known =
    tested === null
      ? 'Vis was not tested with it'
      : `The newest that Vis was tested with is ${tested}`;
  return `agent: ${name} ${own}. ${known}.`;
}

async function versionOf(program: string, env: Variables): Promise<string | null> {
  const { file, args } = invocationOf(program, ['--version']);
  const isLine = typeof args === 'string';
  // Outside the workspace, so that none of a repository's settings or plugins is loaded.
  const started = spawnManaged(file, isLine ? [args] : args, {
    cwd: homedir(),
    env: childEnvironment(env),
    windowsVerbatimArguments: isLine,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [ended] = await Promise.allSettled([resultOf(started, TIMEOUT_S)]);
  const output = ended.status === 'fulfilled' && ended.value.code === 0 ? ended.value.output : '';
  return /\d+\.\d+(?:\.\d+)?(?:-[\w.]*\w)?/.exec(output)?.[0] ?? null;
}
