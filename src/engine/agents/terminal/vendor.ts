import type { AgentStatus, Launch } from '../agent';
import type { Report } from '../seat-folder';
import type { Sight } from './sight';

/** All that differs between the agents that run in a terminal, besides their screens and hooks. */
export interface Vendor {
  /** Its whole command line, around the user's own `args`. `hook` is the hook's command. */
  args(launch: Launch, hook: string, args: readonly string[]): string[];
  /** The time by which a working hook would have reported, if there has been one. */
  hooksDue(sight: Sight): number | null;
  /** How to mend it when they have not. */
  readonly hooksAdvice: string;
  /** The error that ended the last turn, where no hook reports it. */
  unreportedError(last: Report): string | null;
  contextPercent(last: Report): number | null;
}

export function failureOf(error: string): NonNullable<AgentStatus['failure']> {
  if (/limit|quota|billing|credit|\b(?:429|402)\b/i.test(error)) return 'limit';
  const passing = /server.?error|overloaded|connect|timed? ?out|high demand|\b5\d\d\b/i;
  return passing.test(error) ? 'passing' : 'lasting';
}
