import type { AuthMethod } from '@agentclientprotocol/sdk';
import { oneLine } from '../../system/text';
import type { AgentSpec } from '../agent';
import type { KnownAcpAgent } from './known-agents';

const BY_KEY = /api.?key/i;

/**
 * The methods to try with `authenticate`, for an agent that says it needs a login: its only method
 * that needs no terminal, or else those that take a key from its environment. Choosing between
 * accounts is left to the user.
 */
export function automaticLogins(methods: readonly AuthMethod[], known?: KnownAcpAgent): string[] {
  if (known?.loginChangesSettings) return [];
  const ids = methods.filter((method) => !isInTerminal(method)).map(({ id }) => id);
  return ids.length === 1 ? ids : ids.filter((id) => BY_KEY.test(id));
}

export function loginAdvice(
  { command, args }: AgentSpec,
  methods: readonly AuthMethod[],
  known?: KnownAcpAgent,
): string {
  const instructions = methods.map((method) => {
    if (!isInTerminal(method)) return method.description ?? method.name;
    const variables = Object.entries(method.env ?? {}).map((each) => each.join('='));
    return `Run "${[...variables, command, ...args, ...(method.args ?? [])].join(' ')}" in a terminal`;
  });
  const advice =
    instructions.length > 0 && `${oneLine(instructions.join('; or: '), 400).replace(/\.$/, '')}.`;
  return known?.login ?? (advice || `Run "${command}" in a terminal and log in.`);
}

function isInTerminal(method: AuthMethod): method is Extract<AuthMethod, { type: 'terminal' }> {
  return 'type' in method && (method.type as string) === 'terminal';
}
