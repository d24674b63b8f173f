import type { AgentSpec } from '../agents/agent';
import { agentNamed, withMode, modesOf } from '../agents/registry';
import type { SettingsProposal } from '../config/proposal';
import {
  DEFAULT_AT_ONCE,
  type DefaultCheck,
  type RunOptions,
  type RunRequest,
  type RunScope,
  type TrackRecord,
} from '../runs/view';

/** What the form for a run asks. Agents go by name, so that their settings are read anew each time. */
export interface RunChoices extends Pick<RunOptions, 'atOnce' | 'attempts' | 'review' | 'budget'> {
  readonly land: RunOptions['land'] | null;
  readonly standalone: boolean;
  readonly agents: readonly string[];
  readonly reviewer: string | null;
  readonly escalate: string | null;
  /** By agent. One that is not named has the mode that a run gives it by default. */
  readonly modes: Readonly<Record<string, string>>;
  readonly check: string;
}

/** All that the form shows. */
export interface RunForm {
  /** As `Plan 2: Its title`. */
  readonly subject: string;
  readonly todos: number;
  readonly agents: readonly {
    readonly name: string;
    readonly installed: boolean;
    readonly modes: readonly string[];
    readonly mode: string | null;
    readonly note?: string;
  }[];
  readonly trackRecords: readonly TrackRecord[];
  readonly choices: RunChoices;
  readonly suggested: DefaultCheck | null;
  /** What `vis.yml` proposes, until the user trusts it. */
  readonly untrusted: SettingsProposal | null;
  /** Its run is under way, and the form changes that. */
  readonly changes: boolean;
  readonly maxAtOnce: number;
  readonly maxAttempts: number;
  /** Completes "Vis picks …". */
  readonly pickRule: string;
  readonly inGit: boolean;
  readonly hasCommit: boolean;
  readonly hasRemote: boolean;
  /** Starting it approves the plan first. */
  readonly approves: boolean;
}

/** What was chosen `last`, as far as it can still be had, and a default for the rest. */
export function choicesFor(
  last: Partial<Omit<RunChoices, 'check'>> & { readonly check?: string | null },
  {
    agents,
    suggested,
    inGit,
    hasCommit,
    hasRemote,
  }: Pick<RunForm, 'agents' | 'suggested' | 'inGit' | 'hasCommit' | 'hasRemote'>,
): RunChoices {
  const installed = agents.filter((agent) => agent.installed).map(({ name }) => name);
  const kept = (last.agents ?? []).filter((name) => installed.includes(name));
  const all = {
    atOnce: DEFAULT_AT_ONCE,
    attempts: 1,
    escalate: null,
    review: true,
    reviewer: null,
    land: null,
    budget: null,
    ...last,
  };
  const usable = (name: string | null): string | null =>
    inGit && name !== null && installed.includes(name) ? name : null;
  const land = all.land === 'pr' && !hasRemote ? null : all.land;
  return {
    agents: kept.length > 0 ? kept : installed.slice(0, 1),
    modes: last.modes ?? {},
    atOnce: inGit ? all.atOnce : 1,
    check: last.check === undefined ? (suggested?.check ?? '') : (last.check ?? ''),
    review: inGit && all.review,
    reviewer: usable(all.reviewer),
    escalate: usable(all.escalate),
    attempts: inGit ? all.attempts : 1,
    land: hasCommit ? (land ?? 'branch') : 'files',
    budget: all.budget,
    standalone: last.standalone !== false,
  };
}

/** The options that the user chose for an earlier run, as the form has them. */
export function choicesOf({
  agents,
  reviewer,
  escalate,
  check,
  ...rest
}: Partial<RunOptions>): Partial<RunChoices> {
  const { atOnce, attempts, review, budget, land } = rest;
  const plain = Object.entries({ atOnce, attempts, review, budget, land }).filter(
    ([, value]) => value !== undefined,
  );
  const modes = (agents ?? []).map((agent) => [agent.name, modesOf(agent).current ?? ''] as const);
  return {
    ...Object.fromEntries(plain),
    ...(agents && { agents: agents.map(({ name }) => name), modes: Object.fromEntries(modes) }),
    ...(reviewer !== undefined && { reviewer: reviewer?.name ?? null }),
    ...(escalate !== undefined && { escalate: escalate?.name ?? null }),
    ...(check !== undefined && { check: check ?? '' }),
  };
}

export function requestOf(
  { modes, standalone, ...choices }: RunChoices,
  known: readonly AgentSpec[],
  scope: RunScope,
): RunRequest {
  const agentOf = (name: string): AgentSpec => {
    const mode = Object.hasOwn(modes, name) && modes[name];
    return mode ? withMode(agentNamed(known, name), mode) : agentNamed(known, name);
  };
  const chosen = {
    agents: choices.agents.map(agentOf),
    atOnce: choices.atOnce,
    check: choices.check.trim() || null,
    reviewer: choices.reviewer === null ? null : agentOf(choices.reviewer),
    escalate: choices.escalate === null ? null : agentOf(choices.escalate),
    attempts: choices.attempts,
    review: choices.review,
    budget: choices.budget,
    ...(choices.land && { land: choices.land }),
  };
  return { ...scope, chosen, standalone };
}
