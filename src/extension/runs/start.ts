import * as vscode from 'vscode';
import type { ShellVariables } from '../../engine/agents/launch/shell-environment';
import { agentForRun, availableAgents, isInstalled, modesOf } from '../../engine/agents/registry';
import { trustRepositorySettings } from '../../engine/config/trust';
import type { Engine } from '../../engine/host/engine';
import { capitalized, fullTitle, titled } from '../../engine/overview/labels';
import type { RunSubject } from '../../engine/overview/page-data';
import {
  choicesFor,
  choicesOf,
  requestOf,
  type RunChoices,
  type RunForm,
} from '../../engine/overview/run-choices';
import { isOpen } from '../../engine/record/resource';
import {
  defaultCheck,
  findRun,
  lastRunOf,
  lifetimeOf,
  MAX_AT_ONCE,
  MAX_ATTEMPTS,
  PICK_RULE,
  trackRecords,
} from '../../engine/runs/view';
import { Refusal } from '../../engine/system/errors';
import { todosOf } from '../../engine/workflow/phases';
import type { Host } from '../host';
import { SCRIPTED, SCRIPTED_NOTE } from '../sample';
import { userEnvironment } from '../terminals/settings';
import { assertWritable } from '../folders';

export function variablesFor(host: Host, { root }: Engine): Promise<ShellVariables> {
  return userEnvironment(host, vscode.Uri.file(root));
}

/** What the user last chose in the form, in this folder. */
export function lastChoices({ context }: Host, { root }: Engine): RunChoices | undefined {
  const saved = context.workspaceState.get<RunChoices>(`run form ${root}`);
  // An earlier version saved neither of these.
  return saved && { ...saved, attempts: saved.attempts ?? 1, escalate: saved.escalate ?? null };
}

export async function formFor(host: Host, engine: Engine, subject: RunSubject): Promise<RunForm> {
  const { environment, forks, root } = engine;
  const [known, config, variables, inGit, hasCommit] = await Promise.all([
    engine.agents(),
    engine.config(),
    variablesFor(host, engine),
    forks.isolates(),
    forks.hasCommit(),
  ]);
  const described = availableAgents(known, variables).map(async (agent) => {
    const { all, current } = modesOf((await agentForRun(agent, variables)).agent);
    return {
      name: agent.name,
      installed: isInstalled(agent, variables),
      modes: all,
      mode: current,
      ...(agent.name === SCRIPTED && agent.optional && { note: SCRIPTED_NOTE }),
    };
  });
  const agents = (await Promise.all(described)).sort(
    (a, b) => Number(b.installed) - Number(a.installed),
  );
  const suggested = defaultCheck(root, config);
  const hasRemote = inGit && (await forks.hasRemote());
  const facts = { agents, suggested, inGit, hasCommit, hasRemote };
  const inFolder = lastChoices(host, engine);
  const run = lastRunOf(environment.state, subject);
  const isUnderWay = run?.ended === null;
  const ofRun = run && choicesOf(isUnderWay ? { ...run.options, ...run.chosen } : run.chosen);
  const first = environment.read(subject.plan ?? subject.todos[0] ?? '');
  const more = subject.todos.length > 1 ? `, and ${subject.todos.length - 1} more` : '';
  return {
    ...facts,
    subject: fullTitle(first) + more,
    todos:
      subject.plan === null
        ? subject.todos.length
        : todosOf(environment, first).filter(isOpen).length,
    choices: choicesFor({ ...(inFolder ?? { agents: [SCRIPTED] }), ...ofRun }, facts),
    trackRecords: trackRecords(environment.state),
    untrusted: config.untrusted,
    changes: isUnderWay,
    maxAtOnce: MAX_AT_ONCE,
    maxAttempts: MAX_ATTEMPTS,
    pickRule: PICK_RULE,
    approves: subject.approves !== null,
  };
}

export function trustSettings(engine: Engine, digest: string): void {
  assertWritable(engine);
  trustRepositorySettings(engine.options.home, engine.root, digest);
}

/** Starts a run, or changes the one under way. A plan's page then opens on it, and to-dos get a notification. */
export async function startRun(
  host: Host,
  engine: Engine,
  subject: RunSubject,
  choices: RunChoices,
): Promise<void> {
  const { root, environment } = engine;
  const { env, plan, todos, approves: seen } = subject;
  if (env !== environment.name)
    throw new Refusal(`This is for the environment "${env}". Switch back to it first.`);
  const request = requestOf(choices, await engine.agents(), { env, plan, todos });
  const variables = await variablesFor(host, engine);
  await host.context.workspaceState.update(`run form ${root}`, choices);
  if (plan !== null && seen !== null && !engine.states()(environment.read(plan)).isApproved) {
    if (environment.version(environment.read(plan)) !== seen) {
      throw new Refusal('The plan has changed since you saw it. Look at it again.');
    }
    await vscode.commands.executeCommand('vis.approve', { root, ref: plan, seen, toRun: true });
  }
  const { id, isNew } = await engine.ask('startRun', request, variables);
  const run = findRun(engine.workspace.state, (each) => each.id === id);
  if (!run) return;
  const take = (): unknown => vscode.commands.executeCommand('vis.showRun', { root, run: id });
  if (plan !== null) await take();
  else if (isNew) {
    const text = `${titled(run.label)} has gone to ${choices.agents.map(capitalized).join(', ')}.`;
    host.toasts.show([text, ...run.notes, lifetimeOf(run.standalone)].join(' '), [
      { label: 'Show Run', take },
    ]);
  }
}
